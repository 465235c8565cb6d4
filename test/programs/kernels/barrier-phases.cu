// A loop needs two phases of a cuda::barrier in each step, and has one.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "block-barrier.h"

template <bool kFixed>
__global__ void rotate(int* out) {
  __shared__ int cells[128];
  cuda::barrier<cuda::thread_scope_block>& barrier = blockBarrier();
  int value = localId();
  for (int step = 0; step < 5; ++step) {
    cells[localId()] = value;  // RACE
    barrier.arrive_and_wait();
    value = cells[(localId() + 32) % 128];  // RACE
    if (kFixed) barrier.arrive_and_wait();
  }
  out[localId()] = value;
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(rotate)<<<1, 128>>>(out);
  return finishWith(element(out, 0), 32);
}
