// One of a lock's two users takes it with no fence. It comes first, so this run is ordered, and the other order is not.
// EXPECT: kernel-race
// SEVERITY: warning
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void look(int* total, int* seen, int* mutex) {
  if (blockId() == 0) {
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
    if (kFixed) __threadfence();
    *total = 42;  // RACE
  } else {
    idle(20);
    lock(mutex);
    *seen = *total;  // RACE
  }
  unlock(mutex);
}

int main() {
  int* seen = filled(1, 0);
  VARIANT_OF(look)<<<2, 1>>>(filled(1, 0), seen, filled(1, 0));
  return finishWith(element(seen, 0), 42);
}
