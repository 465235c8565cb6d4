// The host may use the part of a pinned buffer that the threads return before.
// EXPECT: host-race
#include "program.h"

__global__ void number(int* data, unsigned count) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= count) return;
  data[i] = static_cast<int>(i);
}

int main() {
  int* data = pinnedInts();
  number<<<2, 128>>>(data, 130);   // RACE
  use(data[fixed() ? 130 : 129]);  // RACE
  return finish();
}
