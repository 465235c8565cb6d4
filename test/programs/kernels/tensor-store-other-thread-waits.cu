// A tile is written again after a wait for its tensor store, by a thread other than the one that started it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "tensors.h"

template <bool kFixed>
__global__ void paint(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileCells];
  for (int y = 0; y < kSide; y += kTile) {
    tile[localId()] = y;  // RACE
    fenceProxy();
    __syncthreads();
    if (localId() == 32) storeTile(map, 0, y, tile);  // RACE
    if (localId() == (kFixed ? 32 : 0)) waitForStoreSources();
    __syncthreads();
  }
  waitForStores();
}

int main() {
  int* matrix = filled(kSide * kSide, -1);
  VARIANT_OF(paint)<<<1, kTileCells>>>(tilesOf(matrix));
  return finishWith(element(matrix, kTile * kSide), kTile);
}
