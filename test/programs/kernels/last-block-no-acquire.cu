// Every block fences its result, but the last one does not fence before it reads them.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 512;

template <bool kFixed>
__global__ void sum(int* partials, unsigned* finished, int* total) {
  __shared__ bool isLast;
  if (localId() == 0) {
    partials[blockId()] = blockId();  // RACE
    __threadfence();
    isLast = atomicInc(finished, kBlocks - 1) == kBlocks - 1;
    if (kFixed) __threadfence();
  }
  __syncthreads();
  if (!isLast) return;
  for (int block = localId(); block < kBlocks; block += 128) atomicAdd(total, partials[block]);  // RACE
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<kBlocks, 128>>>(filled(kBlocks, 0), filled<unsigned>(1, 0), total);
  return finishWith(element(total, 0), 511LL * 256);
}
