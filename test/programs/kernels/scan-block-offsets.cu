// Each block reads the total of the block before it, in the launch that writes it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void carry(const int* in, int* totals, int* offsets) {
  if (localId() != 0) return;
  totals[blockIdx.x] = in[blockIdx.x];                                               // RACE
  if (blockIdx.x > 0) offsets[blockIdx.x] = (kFixed ? in : totals)[blockIdx.x - 1];  // RACE
}

int main() {
  int* offsets = filled(8, 0);
  VARIANT_OF(carry)<<<8, 32>>>(counting(8), filled(8, 0), offsets);
  return finishWith(element(offsets, 7), 6);
}
