// Blocks put their parts into one row by bulk stores, where bulk reductions would add them.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "bulk-forms.h"

template <bool kFixed>
__global__ void sum(int* row) {
  __shared__ __align__(16) int part[64];
  part[localId()] = blockId();
  fenceProxy();
  __syncthreads();
  if (localId() != 0) return;
  kFixed ? bulkAdd(row, part, sizeof(part)) : bulkStore(row, part, sizeof(part));  // RACE
  waitForStores();
}

int main() {
  int* row = filled(64, 0);
  VARIANT_OF(sum)<<<8, 64>>>(row);
  return finishWith(element(row, 40), 28);
}
