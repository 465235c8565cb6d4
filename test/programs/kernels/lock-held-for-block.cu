// One thread holds a lock for its whole block, and releases it without waiting for the others.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void addRows(int* row, int* mutex) {
  if (localId() == 0) lock(mutex);
  __syncthreads();
  row[localId()] += blockId() + 1;  // RACE
  if (kFixed) __syncthreads();
  if (localId() == 0) unlock(mutex);
}

int main() {
  int* row = filled(128, 0);
  VARIANT_OF(addRows)<<<8, 128>>>(row, filled(1, 0));
  return finishWith(element(row, 100), 36);
}
