// Data decides which elements are written. They are still bounded, so only what lies within needs a closer look.
// EXPECT: host-race
// UNPROVED: racy
#include "program.h"

__global__ void clip(int* data, const int* mask) {
  if (mask[threadIdx.x] != 0) data[threadIdx.x] = 0;
}

int main() {
  int* data = deviceInts();
  int* mask = deviceInts();
  check(cudaMemset(mask, 1, kBytes));
  clip<<<1, 128, 0, newStream()>>>(data, mask);                       // RACE
  fill<<<1, 128, 0, newStream()>>>(data + (fixed() ? 128 : 127), 1);  // RACE
  return finish();
}
