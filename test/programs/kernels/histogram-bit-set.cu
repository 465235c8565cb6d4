// Threads set different bits of one word, through a function that is not inlined.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__device__ __attribute__((noinline)) void mark(int* words, int bit) {
  if (kFixed)
    atomicOr(&words[bit / 16], 1 << (bit % 16));
  else
    words[bit / 16] |= 1 << (bit % 16);  // RACE
}

template <bool kFixed>
__global__ void seen(const int* in, int* words) {
  mark<kFixed>(words, in[globalId()]);
}

int main() {
  int* out = filled(4, 0);
  VARIANT_OF(seen)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 1), 0xffff);
}
