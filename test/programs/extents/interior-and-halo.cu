// The inner rows of a grid are updated while a halo row arrives. The row next to the halo must wait for it.
// EXPECT: host-race
// FLAGS: -O2
#include "program.h"

constexpr int kWidth = 16;

__global__ void relax(int* next, const int* grid, int firstRow, int endRow, int width) {
  const int x = (blockIdx.x * blockDim.x) + threadIdx.x + 1;
  const int y = (blockIdx.y * blockDim.y) + threadIdx.y + firstRow;
  if (y >= endRow || x >= width - 1) return;
  const int at = (y * width) + x;
  next[at] = (grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width]) / 4;
}

int main() {
  int* grid = deviceInts();
  int* next = deviceInts();
  int* halo = pinnedInts();
  relax<<<dim3(2, 2), dim3(8, 8), 0, newStream()>>>(next, grid, 2, fixed() ? 14 : 15, kWidth);  // RACE
  const size_t row = kWidth * sizeof(int);
  check(cudaMemcpyAsync(grid, halo, row, cudaMemcpyHostToDevice, newStream()));
  check(cudaMemcpyAsync(grid + kCount - kWidth, halo, row, cudaMemcpyHostToDevice, newStream()));  // RACE
  return finish();
}
