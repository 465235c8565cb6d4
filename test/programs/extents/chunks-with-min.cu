// Each thread takes a chunk, and `min` cuts the last one short.
// EXPECT: host-race
#include "program.h"

__global__ void clear(int* data, int chunk, int count) {
  const int begin = threadIdx.x * chunk;
  const int end = min(begin + chunk, count);
  for (int i = begin; i < end; ++i) data[i] = 0;
}

int main() {
  int* data = deviceInts();
  clear<<<1, 32, 0, newStream()>>>(data, 7, fixed() ? 150 : 151);  // RACE
  fill<<<1, 32, 0, newStream()>>>(data + 150, 1);                  // RACE
  return finish();
}
