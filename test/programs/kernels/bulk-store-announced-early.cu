// A block announces its bulk store once the source has been read, which is before the target has been written.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void handOver(int* message, int* ready, int* out) {
  __shared__ __align__(16) int tile[4];
  if (blockId() == 0) {
    for (int i = 0; i < 4; ++i) tile[i] = 39 + i;
    fenceProxy();
    bulkStore(message, tile, sizeof(tile));  // RACE
    kFixed ? waitForStores() : waitForStoreSources();
    publish(ready);
    waitForStores();
    return;
  }
  await(ready);
  *out = message[3];  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(4, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
