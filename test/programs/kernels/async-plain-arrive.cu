// A producer warp arrives at an mbarrier itself, where its copies should arrive when they have landed.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ Barrier full;
  if (localId() == 0) full.init(32);
  __syncthreads();
  if (warpId() == 0) {
    copyAsync(&row[laneId()], &in[laneId()]);  // RACE
    if (kFixed) {
      asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(sharedAddress(&full)) : "memory");
    } else {
      full.arrive();
    }
    waitForAllCopies();
  } else {
    full.wait(0);
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
