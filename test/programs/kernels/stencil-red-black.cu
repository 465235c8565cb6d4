// A 2D Gauss-Seidel sweep forgets to keep to one colour.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kSide = 32;

template <bool kFixed>
__global__ void relax(float* grid) {
  const int x = globalId();
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
  if (kFixed && (x + y) % 2 != 0) return;
  const int i = y * kSide + x;
  grid[i] = (grid[i - 1] + grid[i + 1] + grid[i - kSide] + grid[i + kSide]) / 4;  // RACE
}

int main() {
  auto* grid = counting<float>(kSide * kSide);
  VARIANT_OF(relax)<<<dim3(2, 2), dim3(16, 16)>>>(grid);
  return finishWith(static_cast<int>(element(grid, 66)), 66);
}
