// A queue's consumer trusts the tail, which producers advance before they fill their slots.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kProducers = 7;

template <bool kFixed>
__global__ void work(int* slots, int* tail, int* isFull, int* total) {
  if (blockId() < kProducers) {
    const int slot = atomicAdd(tail, 1);
    slots[slot] = blockId() + 1;  // RACE
    publish(&isFull[slot]);
    return;
  }
  for (int slot = 0; slot < kProducers; ++slot) {
    kFixed ? await(&isFull[slot]) : await(tail, slot + 1);
    *total += slots[slot];  // RACE
  }
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(work)<<<kProducers + 1, 1>>>(filled(kProducers, 0), filled(1, 0), filled(kProducers, 0), total);
  return finishWith(element(total, 0), 28);
}
