// Each block loads its neighbour's tile by tensor copy, from the matrix that the blocks are writing.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "tensors.h"

__global__ void shift(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int tile[kTileCells];
  __shared__ Barrier landed;
  if (localId() == 0) landed.init(1);
  __syncthreads();
  if (localId() == 0) loadTile(tile, map, (blockId() + 1) * kTile % kSide, 0, landed);  // RACE
  landed.wait(0);
  out[localId() / kTile * kSide + blockId() * kTile + localId() % kTile] = tile[localId()];  // RACE
}

int main() {
  int* matrix = counting(kSide * kSide);
  int* out = fixed() ? &matrix[kTile * kSide] : matrix;
  shift<<<kSide / kTile, kTileCells>>>(tilesOf(matrix), out);
  return finishWith(element(out, kSide), kSide + kTile);
}
