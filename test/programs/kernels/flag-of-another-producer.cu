// A block needs the results of two others, and waits for the flag of only one, long after both have ended.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void join(int* results, int* flags, int* out) {
  if (blockId() < 2) {
    results[blockId()] = 20 + blockId();  // RACE
    publish(&flags[blockId()]);
    return;
  }
  idle(5);
  await(&flags[0]);
  if (kFixed) await(&flags[1]);
  *out = results[0] + results[1];  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(join)<<<3, 1>>>(filled(2, 0), filled(2, 0), out);
  return finishWith(element(out, 0), 41);
}
