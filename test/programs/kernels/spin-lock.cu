// A total guarded by a spin lock.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void sum(const int* in, int* total, int* lock) {
  if (localId() % 32 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total += in[globalId() / 32];
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  int* out = filled(1, 0);
  sum<<<8, 64>>>(counting(16), out, filled(1, 0));
  return finishWith(element(out, 0), 15LL * 8);
}
