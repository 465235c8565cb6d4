// A whole struct is stored while another warp reads one of its fields.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O0
// ONLY: gpu
#include "data.h"

struct Body {
  double position[3];
  int id;
};

template <bool kFixed>
__global__ void publish(const int* in, int* out) {
  __shared__ Body body;
  if (localId() == 0) body = Body{{1, 2, 3}, in[9]};  // RACE
  if (kFixed) __syncthreads();
  if (localId() == 32) *out = body.id;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(publish)<<<1, 64>>>(counting(16), out);
  return finishWith(element(out, 0), 9);
}
