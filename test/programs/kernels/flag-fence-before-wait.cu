// The reader fences before it waits for the flag, in place of after.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* message, int* ready, int* out) {
  if (blockId() == 0) {
    *message = 42;  // RACE
    publish(ready);
    return;
  }
  if (!kFixed) __threadfence();
  while (atomicCAS(ready, 1, 2) != 1) {
  }
  if (kFixed) __threadfence();
  *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
