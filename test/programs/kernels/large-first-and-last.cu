// Of 100,000 blocks, the last wraps around onto the first one's cell.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 100000;
constexpr int kThreads = 64;
constexpr int kCells = kBlocks * kThreads;

__global__ void number(int* cells, int count) {
  cells[globalId() % count] = globalId();  // RACE
}

int main() {
  int* cells = filled(kCells, 0);
  number<<<kBlocks, kThreads>>>(cells, fixed() ? kCells : kCells - 1);
  return finishWith(element(cells, kCells - 1), kCells - 1);
}
