// One block seeds a maximum by a volatile write while the others raise it atomically.
// EXPECT: kernel-race
// SEVERITY: warning
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void highest(int* best) {
  if (kFixed || blockId() > 0) {
    atomicMax(best, blockId() + 10);  // RACE
  } else {
    *static_cast<volatile int*>(best) = 10;  // RACE
  }
}

int main() {
  int* best = filled(1, 0);
  VARIANT_OF(highest)<<<8, 1>>>(best);
  return finishWith(element(best, 0), 17);
}
