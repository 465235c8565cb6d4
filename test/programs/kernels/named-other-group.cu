// Each half of a block has a named barrier of its own, and reads what the other half wrote.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void exchange(const int* in, int* out) {
  __shared__ int cells[256];
  cells[localId()] = in[localId()];  // RACE
  barrierSync(1 + localId() / 128, 128);
  out[localId()] = cells[localId() ^ (kFixed ? 127 : 255)];  // RACE
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(exchange)<<<1, 256>>>(counting(256), out);
  return finishWith(element(out, 0), 127);
}
