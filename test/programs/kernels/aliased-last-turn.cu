// The last turn of a loop over the grid writes the first cell of its input, which another block reads in its last turn.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void reverse(size_t count, const int* from, int* to) {
  for (size_t i = globalId(); i < count; i += size_t{blockDim.x} * gridDim.x) {
    const int value = from[(count - 1 - i) ^ 1024];  // RACE
    to[i] = value + 1;                               // RACE
  }
}

int main() {
  constexpr int kCount = 1 << 20;
  int* cells = filled(2 * kCount, 1);
  reverse<<<64, 256>>>(kCount, cells + kCount - (fixed() ? 0 : 1), cells);
  return finishWith(element(cells, kCount - 1), 2);
}
