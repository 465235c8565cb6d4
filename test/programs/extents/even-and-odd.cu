// One kernel picks its elements by index and the other by a guard.
// EXPECT: host-race
#include "program.h"

__global__ void byIndex(int* data, int parity) { data[(2 * threadIdx.x) + parity] = 1; }

__global__ void byGuard(int* data, int parity) {
  const int i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i % 2 == parity) data[i] = 2;
}

int main() {
  int* data = deviceInts();
  byIndex<<<1, kCount / 2, 0, newStream()>>>(data, 0);                // RACE
  byGuard<<<2, kCount / 2, 0, newStream()>>>(data, fixed() ? 1 : 0);  // RACE
  return finish();
}
