// One line races, in a template that is inlined into itself at five depths.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <int kDepth, bool kFixed>
__device__ void mark(int* cells) {
  const int cell = kFixed ? static_cast<int>(blockIdx.x) : (static_cast<int>(blockIdx.x) + kDepth) % 5;
  cells[cell * 32 + localId()] += kDepth;  // RACE
  __syncthreads();
  if constexpr (kDepth > 1) mark<kDepth - 1, kFixed>(cells);
}

template <bool kFixed>
__global__ void markAll(int* cells) {
  mark<5, kFixed>(cells);
}

int main() {
  int* cells = filled(5 * 32, 0);
  VARIANT_OF(markAll)<<<5, 32>>>(cells);
  return finishWith(element(cells, 0), 15);
}
