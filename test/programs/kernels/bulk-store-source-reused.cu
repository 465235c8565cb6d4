// A tile is written again while a bulk store may still read it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void store(int* out, int tiles) {
  __shared__ __align__(16) int tile[64];
  for (int first = 0; first < tiles * 64; first += 64) {
    tile[localId()] = first + localId();  // RACE
    fenceProxy();
    __syncthreads();
    if (localId() == 0) {
      bulkStore(&out[first], tile, sizeof(tile));  // RACE
      if (kFixed) waitForStoreSources();
    }
    __syncthreads();
  }
  waitForStores();
}

int main() {
  int* out = filled(4 * 64, 0);
  VARIANT_OF(store)<<<1, 64>>>(out, 4);
  return finishWith(element(out, 100), 100);
}
