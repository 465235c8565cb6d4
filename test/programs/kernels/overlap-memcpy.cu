// Rows are copied with memcpy, each a little too long.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void copyRows(const int* in, int* out, size_t rowLength) {
  const size_t row = blockIdx.x;
  memcpy(out + row * rowLength, in + row * 16, (rowLength + (kFixed ? 0 : 1)) * sizeof(int));  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(copyRows)<<<4, 1>>>(counting(64), out, 10);
  return finishWith(element(out, 10), 16);
}
