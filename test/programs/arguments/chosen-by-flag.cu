// An argument decides which of two buffers is written.
// EXPECT: host-race
#include "program.h"

__global__ void step(int* even, int* odd, int round) {
  int* target = round % 2 == 0 ? even : odd;
  target[threadIdx.x] = round;
}

int main() {
  int* even = pinnedInts();
  int* odd = pinnedInts();
  step<<<1, kCount>>>(even, odd, fixed() ? 2 : 3);  // RACE
  use(odd[0]);                                      // RACE
  return finish();
}
