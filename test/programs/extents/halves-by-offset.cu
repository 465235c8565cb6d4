// The guard, not the rounded-up grid, ends the first part.
// EXPECT: host-race
// FLAGS: -O3
#include "program.h"

__global__ void clear(int* data, int offset, int count) {
  const int i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < count) data[offset + i] = 0;
}

int main() {
  int* data = deviceInts();
  clear<<<4, 32, 0, newStream()>>>(data, 0, fixed() ? 100 : 101);  // RACE
  clear<<<4, 32, 0, newStream()>>>(data, 100, 100);                // RACE
  return finish();
}
