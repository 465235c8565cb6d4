// cudaMemset of managed memory need not wait.
// EXPECT: host-race
// HOST: managed
// HINT: not guaranteed
// ONLY: stand-in
#include "program.h"

int main() {
  int* data = nullptr;
  check(cudaMallocManaged(&data, kBytes));
  check(cudaMemset(data, 0, kBytes));  // RACE
  if (fixed()) check(cudaDeviceSynchronize());
  data[9] = 1;  // RACE
  return finish();
}
