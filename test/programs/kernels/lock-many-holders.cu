// Two thousand warps take each of a few locks several times.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kSlots = 64;

__global__ void count(int* counts, int* mutexes) {
  if (laneId() != 0) return;
  for (int round = 0; round < 4; ++round) {
    const int slot = (globalId() / 32 + round * 17) % kSlots;
    lock(&mutexes[slot]);
    ++counts[slot];
    unlock(&mutexes[slot]);
  }
}

int main() {
  int* counts = filled(kSlots, 0);
  count<<<512, 128>>>(counts, filled(kSlots, 0));
  return finishWith(element(counts, 9), 2048 * 4 / kSlots);
}
