// Each of a thousand blocks adds to the running total of the one before, whose flag it reads with no fence after it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 1000;

template <bool kFixed>
__global__ void scan(int* totals, int* flags, int* tickets) {
  if (localId() != 0) return;
  // By ticket, a block waits only for one that has started.
  const int tile = atomicAdd(tickets, 1);
  int before = 0;
  if (tile > 0) {
    poll(&flags[tile - 1]);
    if (kFixed) __threadfence();
    before = totals[tile - 1];  // RACE
  }
  totals[tile] = before + tile;  // RACE
  publish(&flags[tile]);
}

int main() {
  int* totals = filled(kBlocks, 0);
  VARIANT_OF(scan)<<<kBlocks, 32>>>(totals, filled(kBlocks, 0), filled(1, 0));
  return finishWith(element(totals, kBlocks - 1), 999LL * 500);
}
