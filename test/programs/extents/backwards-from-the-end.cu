// A pointer just past its allocation is used with negative indices.
// EXPECT: host-race
#include "program.h"

__global__ void clearTail(int* end, int count) {
  const int i = threadIdx.x;
  if (i < count) end[-1 - i] = 0;
}

int main() {
  int* data = deviceInts();
  clearTail<<<1, kCount, 0, newStream()>>>(data + kCount, fixed() ? 56 : 57);  // RACE
  fill<<<1, 200, 0, newStream()>>>(data, 1);                                   // RACE
  return finish();
}
