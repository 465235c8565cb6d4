// A message is handed over by a volatile flag, with no fences.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* message, volatile int* ready, int* out) {
  if (blockId() == 0) {
    *message = 42;  // RACE
    if (kFixed) __threadfence();
    *ready = 1;
    return;
  }
  while (*ready == 0) {
  }
  if (kFixed) __threadfence();
  *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
