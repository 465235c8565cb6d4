// A producer warp arrives at a named barrier before it has written.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  if (warpId() == 0) {
    if (!kFixed) barrierArrive(1, 64);
    row[laneId()] = in[laneId()];  // RACE
    if (kFixed) barrierArrive(1, 64);
  } else {
    barrierSync(1, 64);
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
