// Every lane of a warp tries for a lock, and does its work inside the loop, with no fences.
// EXPECT: intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* totals, int* mutexes) {
  const int slot = localId() % 4;
  for (bool done = false; !done;) {
    if (atomicCAS(&mutexes[slot], 0, 1) != 0) continue;
    if (kFixed) __threadfence();
    totals[slot] += localId() + 1;  // RACE
    if (kFixed) __threadfence();
    atomicExch(&mutexes[slot], 0);
    done = true;
  }
}

int main() {
  int* totals = filled(4, 0);
  VARIANT_OF(sum)<<<1, 32>>>(totals, filled(4, 0));
  return finishWith(element(totals, 0), 120);
}
