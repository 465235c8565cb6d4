// Two launches scatter into one pool. Only their indices say whether they meet.
// EXPECT: host-race
// UNPROVED: racy fixed
#include "program.h"

__global__ void scatter(int* pool, const int* places) { pool[places[threadIdx.x]] = 1; }

int main() {
  int* pool = deviceInts();
  int* even = pinnedInts();
  int* odd = pinnedInts();
  for (int i = 0; i < 64; ++i) {
    even[i] = 2 * i;
    odd[i] = (2 * i) + 1;
  }
  if (!fixed()) odd[40] = even[9];
  scatter<<<1, 64, 0, newStream()>>>(pool, even);  // RACE
  scatter<<<1, 64, 0, newStream()>>>(pool, odd);   // RACE
  return finish();
}
