// A total is updated past the L1 cache, which does not make it atomic.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(int* total) {
  if (kFixed) {
    atomicAdd(total, globalId());
  } else {
    __stwt(total, __ldcg(total) + globalId());  // RACE
  }
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total);
  return finishWith(element(total, 0), 28);
}
