// Only the thread that wrote a shared variable may read it with no barrier. nvcc loads it in all threads, and selects.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void start(const int* in, int* out, int reader) {
  __shared__ int carry;
  if (localId() == 0) carry = in[5];  // RACE
  out[64 + localId()] = in[localId()];
  out[localId()] = localId() == reader ? carry : 7;  // RACE
}

int main() {
  int* out = filled(128, 0);
  start<<<1, 64>>>(counting(64), out, fixed() ? 0 : 32);
  return finishWith(element(out, 0), 5);
}
