// Word of a message passes through a chain of blocks, and one in the middle passes it on with no fence.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kBlocks = 6;

template <bool kFixed>
__global__ void relay(int* message, int* flags, int* out) {
  const int block = blockId();
  if (block == 0) *message = 42;  // RACE
  if (block > 0) poll(&flags[block - 1]);
  if (kFixed || block != 3) __threadfence();
  atomicExch(&flags[block], 1);
  if (block == kBlocks - 1) *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(relay)<<<kBlocks, 1>>>(filled(1, 0), filled(kBlocks, 0), out);
  return finishWith(element(out, 0), 42);
}
