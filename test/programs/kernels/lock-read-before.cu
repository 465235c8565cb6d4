// A list's length is read before the lock that guards it is taken.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void append(int* length, int* places, int* mutex) {
  if (kFixed) lock(mutex);
  const int place = *length;  // RACE
  if (!kFixed) lock(mutex);
  *length = place + 1;  // RACE
  unlock(mutex);
  places[blockId()] = place;
}

int main() {
  int* length = filled(1, 0);
  VARIANT_OF(append)<<<8, 1>>>(length, filled(8, 0), filled(1, 0));
  return finishWith(element(length, 0), 8);
}
