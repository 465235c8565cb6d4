// Blocks store tiles side by side by tensor copy, and step by less than a tile's width.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "tensors.h"

__global__ void paint(const __grid_constant__ CUtensorMap map, int step) {
  __shared__ __align__(128) int tile[kTileCells];
  tile[localId()] = blockId();
  fenceProxy();
  __syncthreads();
  if (localId() != 0) return;
  storeTile(map, blockId() * step, kTile, tile);  // RACE
  waitForStores();
}

int main() {
  int* matrix = filled(kSide * kSide, -1);
  paint<<<kSide / kTile, kTileCells>>>(tilesOf(matrix), fixed() ? kTile : kTile - 4);
  return finishWith(element(matrix, kTile * kSide + kSide - 1), 3);
}
