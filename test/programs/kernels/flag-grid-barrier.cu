// Blocks meet at a barrier of their own making after they write their cells, and not after they read their neighbours'.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 8;
constexpr int kCells = kBlocks * 64;

__device__ void meet(int* arrived, int& meetings) {
  ++meetings;
  __syncthreads();
  if (localId() == 0) {
    __threadfence();
    atomicAdd(arrived, 1);
    await(arrived, meetings * kBlocks);
  }
  __syncthreads();
}

template <bool kFixed>
__global__ void rotate(int* cells, int* arrived) {
  int meetings = 0;
  for (int step = 0; step < 4; ++step) {
    const int value = cells[(globalId() + 64) % kCells];  // RACE
    if (kFixed) meet(arrived, meetings);
    cells[globalId()] = value;  // RACE
    meet(arrived, meetings);
  }
}

int main() {
  int* cells = counting(kCells);
  VARIANT_OF(rotate)<<<kBlocks, 64>>>(cells, filled(1, 0));
  return finishWith(element(cells, 1), 257);
}
