// One thread waits for another block's tile, and holds back only its own warp.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* tile, int* ready, int* out) {
  if (blockId() == 0) {
    tile[localId()] = localId();  // RACE
    __syncthreads();
    if (localId() == 0) publish(ready);
    return;
  }
  if (localId() == 0) await(ready);
  kFixed ? __syncthreads() : __syncwarp();
  out[localId()] = tile[127 - localId()];  // RACE
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(handOver)<<<2, 128>>>(filled(128, 0), filled(1, 0), out);
  return finishWith(element(out, 100), 27);
}
