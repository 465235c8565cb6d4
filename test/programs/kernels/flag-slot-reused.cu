// A producer fills a ring's slot again without waiting to hear that it has been read.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kSlots = 2;
constexpr int kMessages = 8;

template <bool kFixed>
__global__ void stream(int* slots, int* sent, int* taken, int* total) {
  for (int i = 0; i < kMessages; ++i) {
    if (blockId() == 0) {
      if (kFixed) await(taken, i + 1 - kSlots);
      slots[i % kSlots] = i;  // RACE
      publish(sent, i + 1);
    } else {
      await(sent, i + 1);
      *total += slots[i % kSlots];  // RACE
      publish(taken, i + 1);
    }
  }
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(stream)<<<2, 1>>>(filled(kSlots, 0), filled(1, 0), filled(1, 0), total);
  return finishWith(element(total, 0), 28);
}
