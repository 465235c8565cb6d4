// A message's last field is written between the fence and the flag.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* body, int* length, int* ready, int* out) {
  if (blockId() == 0) {
    *body = 40;
    if (!kFixed) __threadfence();
    *length = 2;  // RACE
    if (kFixed) __threadfence();
    atomicExch(ready, 1);
    return;
  }
  await(ready);
  const int first = *body;
  *out = first + *length;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
