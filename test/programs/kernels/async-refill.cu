// A pipeline of three stages refills one before the barrier that says that all warps have read it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

constexpr int kStages = 3;

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ int stages[kStages][64];
  const auto fetch = [&](int tile) {
    if (tile < tiles) copyAsync(&stages[tile % kStages][localId()], &in[tile * 64 + localId()]);  // RACE
    commitCopies();
  };
  fetch(0);
  fetch(1);
  int total = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    if (!kFixed) fetch(tile + 2);
    waitForCopies<kFixed ? 1 : 2>();
    __syncthreads();
    if (kFixed) fetch(tile + 2);
    total += stages[tile % kStages][63 - localId()];  // RACE
  }
  out[globalId()] = total;
}

int main() {
  int* out = filled(4 * 64, 0);
  VARIANT_OF(sum)<<<4, 64>>>(counting(8 * 64), out, 8);
  return finishWith(element(out, 63), 28LL * 64);
}
