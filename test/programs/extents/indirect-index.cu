// An index from memory may be anything, so only observing the launch shows what it writes.
// EXPECT: host-race
// UNPROVED: racy
#include "program.h"

__global__ void scatter(int* data, const int* places) { data[places[threadIdx.x]] = threadIdx.x; }

int main() {
  int* data = deviceInts();
  int* places = pinnedInts();
  for (int i = 0; i < 32; ++i) places[i] = 7 * i;
  cudaStream_t first = newStream();
  scatter<<<1, 32, 0, first>>>(data, places);                        // RACE
  fill<<<1, 32, 0, fixed() ? first : newStream()>>>(data + 200, 1);  // RACE
  return finish();
}
