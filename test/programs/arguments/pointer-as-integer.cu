// An address may travel as an integer.
// EXPECT: host-race
#include "program.h"

__global__ void clear(size_t address) { reinterpret_cast<int*>(address)[threadIdx.x] = 0; }

int main() {
  int* data = pinnedInts();
  clear<<<1, 100>>>(reinterpret_cast<size_t>(data));  // RACE
  use(data[fixed() ? 100 : 99]);                      // RACE
  return finish();
}
