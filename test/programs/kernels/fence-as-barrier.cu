// A fence stands where a barrier should.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void mirror(const int* in, int* out) {
  __shared__ int cells[64];
  cells[localId()] = in[localId()];  // RACE
  kFixed ? __syncthreads() : __threadfence();
  out[localId()] = cells[63 - localId()];  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(mirror)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 63);
}
