// One of a lock's two users writes just before it takes the lock. It comes first, so only the other order would race.
// EXPECT: kernel-race
// SEVERITY: warning
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void look(int* total, int* seen, int* mutex) {
  if (blockId() == 0) {
    if (kFixed) lock(mutex);
    *total = 42;  // RACE
    if (!kFixed) lock(mutex);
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
