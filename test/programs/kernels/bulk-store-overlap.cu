// The bulk stores of neighbouring blocks overlap by sixteen bytes.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

__global__ void store(int* out, int pitch) {
  __shared__ __align__(16) int tile[64];
  tile[localId()] = globalId();
  fenceProxy();
  __syncthreads();
  if (localId() != 0) return;
  const int first = blockId() * pitch;
  bulkStore(&out[first], tile, sizeof(tile));  // RACE
  waitForStores();
}

int main() {
  int* out = filled(4 * 64, 0);
  store<<<4, 64>>>(out, fixed() ? 64 : 60);
  return finishWith(element(out, 100), 100);
}
