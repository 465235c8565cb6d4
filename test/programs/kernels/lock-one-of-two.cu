// A transfer between two accounts holds the lock of only the one that it takes from.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kAccounts = 16;

template <bool kFixed>
__global__ void transfer(int* balances, int* mutexes) {
  const int from = blockId();
  const int to = (from + 1) % kAccounts;
  lock(&mutexes[kFixed ? min(from, to) : from]);
  if (kFixed) lock(&mutexes[max(from, to)]);
  balances[from] -= from + 1;  // RACE
  balances[to] += from + 1;    // RACE
  if (kFixed) unlock(&mutexes[to]);
  unlock(&mutexes[from]);
}

int main() {
  int* balances = filled(kAccounts, 100);
  VARIANT_OF(transfer)<<<kAccounts, 1>>>(balances, filled(kAccounts, 0));
  return finishWith(element(balances, 5), 99);
}
