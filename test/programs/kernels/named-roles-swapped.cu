// The producer waits at a named barrier and the consumer only arrives, though long after the row was written.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  if (warpId() == 0) {
    row[laneId()] = in[laneId()];  // RACE
    kFixed ? barrierArrive(1, 64) : barrierSync(1, 64);
  } else {
    idle(2);
    kFixed ? barrierSync(1, 64) : barrierArrive(1, 64);
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
