// A consumer passes an mbarrier by a relaxed wait, which acquires nothing without a fence after it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__device__ inline bool hasEnded(const Barrier* barrier) {
  int ended = 0;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.relaxed.cta.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
      : "=r"(ended)
      : "r"(sharedAddress(barrier))
      : "memory");
  return ended != 0;
}

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ Barrier full;
  if (localId() == 0) full.init(32);
  __syncthreads();
  if (warpId() == 0) {
    row[laneId()] = in[laneId()];  // RACE
    full.arrive();
  } else {
    while (!hasEnded(&full)) {
    }
    if (kFixed) __threadfence_block();
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
