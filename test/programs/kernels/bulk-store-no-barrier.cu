// A bulk store starts when only its own warp has written the tile.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void store(int* out) {
  __shared__ __align__(16) int tile[128];
  tile[localId()] = localId();  // RACE
  fenceProxy();
  kFixed ? __syncthreads() : __syncwarp();
  if (localId() != 0) return;
  bulkStore(out, tile, sizeof(tile));  // RACE
  waitForStores();
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(store)<<<1, 128>>>(out);
  return finishWith(element(out, 100), 100);
}
