// A solver on a 1024² grid of doubles copies its first row to the ghost row below its last, in the grid that it reads.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kSide = 1024;
constexpr int kCells = kSide * kSide;
constexpr int kGhost = (kSide - 1) * kSide;

template <bool kFixed>
__global__ void relax(double* from, double* to, const double* source, const float* weights, float* residuals) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
  const int i = y * kSide + x;
  const double around = from[i - 1] + from[i + 1] + from[i - kSide] + from[i + kSide];  // RACE
  const double next = weights[i] * around / 4 + source[i];
  to[i] = next;
  residuals[i] = static_cast<float>(next - from[i]);
  if (y == 1) (kFixed ? to : from)[kGhost + x] = next;  // RACE
}

int main() {
  double* grids[] = {filled<double>(kCells, 1), filled<double>(kCells, 1)};
  const double* source = filled<double>(kCells, 1);
  const float* weights = filled<float>(kCells, 1);
  float* residuals = filled<float>(kCells, 0);
  for (int step = 0; step < 20; ++step) {
    VARIANT_OF(relax)<<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(grids[step % 2], grids[1 - step % 2], source,
                                                                    weights, residuals);
  }
  return finishWith(static_cast<int>(element(grids[0], kCells / 2 + kSide / 2)), 21);
}
