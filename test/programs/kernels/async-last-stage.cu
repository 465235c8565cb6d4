// A pipeline always leaves one group in flight, so with no empty group at its end it reads the last tile too early.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ int stages[2][64];
  copyAsync(&stages[0][localId()], &in[localId()]);
  commitCopies();
  int total = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    const int next = tile + 1;
    if (next < tiles) copyAsync(&stages[next % 2][localId()], &in[next * 64 + localId()]);  // RACE
    if (kFixed || next < tiles) commitCopies();
    waitForCopies<1>();
    __syncthreads();
    total += stages[tile % 2][63 - localId()];  // RACE
    __syncthreads();
  }
  waitForAllCopies();
  out[localId()] = total;
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(sum)<<<1, 64>>>(counting(6 * 64), out, 6);
  return finishWith(element(out, 63), 15LL * 64);
}
