// The spare threads of a large grid's last block are clamped to the last cell.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kCells = 1000003;

template <bool kFixed>
__global__ void increment(int* cells) {
  if (kFixed && globalId() >= kCells) return;
  ++cells[min(globalId(), kCells - 1)];  // RACE
}

int main() {
  int* cells = filled(kCells, 0);
  VARIANT_OF(increment)<<<kCells / 256 + 1, 256>>>(cells);
  return finishWith(element(cells, kCells - 1), 1);
}
