// The host reads managed memory that a kernel may still be writing.
// EXPECT: host-race
// HOST: managed
// ONLY: stand-in
#include "program.h"

int main() {
  int* data = nullptr;
  check(cudaMallocManaged(&data, kBytes));
  data[0] = 1;
  fill<<<1, kCount>>>(data, 7);  // RACE
  if (fixed()) check(cudaDeviceSynchronize());
  use(data[0]);  // RACE
  return finish();
}
