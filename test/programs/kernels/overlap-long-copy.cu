// Long rows are copied with memcpy, each a little too long.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr size_t kRow = 250;

__global__ void copyRows(const int* in, int* out, size_t bytes) {
  memcpy(out + blockIdx.x * kRow, in, bytes);  // RACE
}

int main() {
  int* out = filled(5 * kRow, 0);
  copyRows<<<4, 1>>>(counting(2 * kRow), out, (fixed() ? kRow : kRow + 1) * sizeof(int));
  return finishWith(element(out, kRow), 0);
}
