// Every thread fences its part of a row, but the block counts itself finished without waiting for them all.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 64;
constexpr int kWidth = 128;

template <bool kFixed>
__global__ void sumRows(int* rows, int* finished, int* out) {
  __shared__ bool isLast;
  rows[globalId()] = blockId();  // RACE
  __threadfence();
  if (kFixed) __syncthreads();
  if (localId() == 0) {
    __threadfence();
    isLast = atomicAdd(finished, 1) == kBlocks - 1;
    __threadfence();
  }
  __syncthreads();
  if (!isLast) return;
  int sum = 0;
  for (int block = 0; block < kBlocks; ++block) sum += rows[block * kWidth + localId()];  // RACE
  out[localId()] = sum;
}

int main() {
  int* out = filled(kWidth, 0);
  VARIANT_OF(sumRows)<<<kBlocks, kWidth>>>(filled(kBlocks * kWidth, 0), filled(1, 0), out);
  return finishWith(element(out, 100), 63LL * 32);
}
