// A spin lock guards the best score and its owner, and is released with no fence.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void keepBest(const int* scores, int* best, int* owner, int* mutex) {
  if (laneId() != 0) return;
  const int warp = globalId() / 32;
  const int score = scores[warp];
  lock(mutex);
  if (score > *best) {  // RACE
    *best = score;      // RACE
    *owner = warp;      // RACE
  }
  if (kFixed) __threadfence();
  atomicExch(mutex, 0);
}

int main() {
  int* owner = filled(1, 0);
  VARIANT_OF(keepBest)<<<8, 64>>>(counting(16), filled(1, -1), owner, filled(1, 0));
  return finishWith(element(owner, 0), 15);
}
