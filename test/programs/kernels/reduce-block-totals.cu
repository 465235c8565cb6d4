// Each block reduces correctly, then adds its total without an atomic.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  __shared__ int mine;
  if (localId() == 0) mine = 0;
  __syncthreads();
  atomicAdd(&mine, in[globalId()]);
  __syncthreads();
  if (localId() != 0) return;
  if (kFixed)
    atomicAdd(total, mine);
  else
    *total += mine;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<8, 64>>>(counting(512), out);
  return finishWith(element(out, 0), 511LL * 256);
}
