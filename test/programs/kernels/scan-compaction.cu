// Stream compaction takes its output slots without an atomic.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void keepEven(const int* in, int* count, int* kept) {
  const int value = in[globalId()];
  if (value % 2 != 0) return;
  const int slot = kFixed ? atomicAdd(count, 1) : (*count)++;  // RACE
  kept[slot] = value;                                          // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(keepEven)<<<2, 64>>>(counting(128), out, filled(128, 0));
  return finishWith(element(out, 0), 64);
}
