// The barrier stands before the wait for cp.async, so a thread knows only of its own copy.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void mirror(const int4* in, int* out) {
  __shared__ int4 tile[64];
  copyAsync(&tile[localId()], &in[localId()]);  // RACE
  if (!kFixed) __syncthreads();
  waitForAllCopies();
  if (kFixed) __syncthreads();
  out[localId()] = tile[63 - localId()].w;  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(mirror)<<<1, 64>>>(reinterpret_cast<int4*>(counting(256)), out);
  return finishWith(element(out, 0), 255);
}
