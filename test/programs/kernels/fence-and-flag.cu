// The last block to finish sums the others' results, ordered by a fence and a counter.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void sum(const int* in, int* total, int* partial, int* finished) {
  __shared__ int mine;
  __shared__ bool isLast;
  if (localId() == 0) mine = 0;
  __syncthreads();
  atomicAdd(&mine, in[globalId()]);
  __syncthreads();
  if (localId() == 0) {
    partial[blockIdx.x] = mine;
    __threadfence();
    isLast = atomicAdd(finished, 1) == static_cast<int>(gridDim.x) - 1;
    __threadfence();
  }
  __syncthreads();
  if (isLast && threadIdx.x < gridDim.x) atomicAdd(total, partial[localId()]);
}

int main() {
  int* out = filled(1, 0);
  sum<<<16, 64>>>(counting(1024), out, filled(16, 0), filled(1, 0));
  return finishWith(element(out, 0), 1023LL * 512);
}
