// A ticket lock calls the next number with no fence before it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* tickets, int* serving) {
  if (laneId() != 0) return;
  await(serving, atomicAdd(tickets, 1));
  *total += globalId() / 32;  // RACE
  if (kFixed) __threadfence();
  atomicAdd(serving, 1);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 64>>>(total, filled(1, 0), filled(1, 0));
  return finishWith(element(total, 0), 15LL * 8);
}
