// A loop over pointers stops at the other argument.
// EXPECT: host-race
#include "program.h"

__global__ void clear(int* begin, const int* end) {
  for (int* at = begin + threadIdx.x; at < end; at += blockDim.x) *at = 0;
}

int main() {
  int* data = deviceInts();
  clear<<<1, 32, 0, newStream()>>>(data, data + (fixed() ? 100 : 101));  // RACE
  clear<<<1, 32, 0, newStream()>>>(data + 100, data + kCount);           // RACE
  return finish();
}
