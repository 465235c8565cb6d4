// The last block reads the others' results with no fence of its own. They are volatile, so PTX sees no race.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 64;

__global__ void sum(volatile int* partials, unsigned* finished, int* total) {
  __shared__ bool isLast;
  if (localId() == 0) {
    partials[blockId()] = blockId();
    __threadfence();
    isLast = atomicInc(finished, kBlocks) == kBlocks - 1;
  }
  __syncthreads();
  if (!isLast) return;
  atomicAdd(total, partials[localId()]);
  if (localId() == 0) *finished = 0;
}

int main() {
  int* total = filled(1, 0);
  sum<<<kBlocks, kBlocks>>>(filled(kBlocks, 0), filled<unsigned>(1, 0), total);
  return finishWith(element(total, 0), 63LL * 32);
}
