// A stencil's output begins in the last cell of its input. The blocks that meet there are the first and the last.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

struct Grids {
  int side;
  const int* from;
  int* to;
};

__global__ void addLeft(Grids grids) {
  const int x = globalId();
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int cell = (y * grids.side) + x;
  const int left = x > 0 ? grids.from[cell - 1] : 0;
  const int own = grids.from[cell];  // RACE
  grids.to[cell] = left + own;       // RACE
}

int main() {
  constexpr int kSide = 1024;
  constexpr int kCells = kSide * kSide;
  int* cells = filled(2 * kCells, 1);
  int* to = cells + kCells - (fixed() ? 0 : 1);
  addLeft<<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>({kSide, cells, to});
  return finishWith(element(to, kCells - 1), 2);
}
