// A large grid's first block reads a cell that a block which `sample` does not watch keeps writing.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void work(int* progress, int* out, int watched) {
  if (blockIdx.x == 0) *out = progress[watched];  // RACE
  for (int step = 1; blockIdx.x == 100 && step <= 500; ++step) {
    *progress = step;  // RACE
    asm volatile("nanosleep.u32 500;" ::: "memory");
  }
}

int main() {
  int* progress = filled(2, 0);
  work<<<1024, 1>>>(progress, filled(1, 0), fixed() ? 1 : 0);
  return finishWith(element(progress, 0), 500);
}
