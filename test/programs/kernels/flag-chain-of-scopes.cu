// A warp tells its block's leader, which tells another block. Only the first step may be fenced for the block alone.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void relay(int* message, int* written, int* ready, int* out) {
  if (globalId() == 32) {
    *message = 42;  // RACE
    __threadfence_block();
    atomicExch(written, 1);
  } else if (globalId() == 0) {
    poll(written);
    kFixed ? __threadfence() : __threadfence_block();
    atomicExch(ready, 1);
  } else if (globalId() == 64) {
    await(ready);
    *out = *message;  // RACE
  }
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(relay)<<<2, 64>>>(filled(1, 0), filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
