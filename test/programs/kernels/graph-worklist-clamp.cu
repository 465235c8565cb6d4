// Threads that find the worklist full pull its tail back with a plain store.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kRoom = 100;

template <bool kFixed>
__global__ void append(int* list, int* tail) {
  const int slot = atomicAdd(tail, 1);  // RACE
  if (slot < kRoom) {
    list[slot] = globalId();
  } else if (kFixed) {
    atomicMin(tail, kRoom);
  } else {
    *tail = kRoom;  // RACE
  }
}

int main() {
  int* tail = filled(1, 0);
  VARIANT_OF(append)<<<4, 64>>>(filled(kRoom, 0), tail);
  return finishWith(element(tail, 0), kRoom);
}
