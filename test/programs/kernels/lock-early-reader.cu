// The first of several readers takes no lock. The others take it one by one, and a writer comes last.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kReaders = 5;

template <bool kFixed>
__global__ void update(int* setting, int* seen, int* mutex) {
  idle(2 * blockId());
  const bool locks = kFixed || blockId() > 0;
  if (locks) lock(mutex);
  if (blockId() < kReaders) {
    seen[blockId()] = *setting;  // RACE
  } else {
    *setting = 42;  // RACE
  }
  if (locks) unlock(mutex);
}

int main() {
  int* setting = filled(1, 0);
  VARIANT_OF(update)<<<kReaders + 1, 1>>>(setting, filled(kReaders, 0), filled(1, 0));
  return finishWith(element(setting, 0), 42);
}
