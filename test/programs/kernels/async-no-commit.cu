// A copy is never committed, so the wait for all groups does not cover it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void mirror(const int* in, int* out) {
  __shared__ int tile[64];
  copyAsync(&tile[localId()], &in[localId()]);  // RACE
  if (kFixed) commitCopies();
  waitForCopies<0>();
  __syncthreads();
  out[localId()] = tile[63 - localId()];  // RACE
  waitForAllCopies();
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(mirror)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 63);
}
