// Resetting one device leaves another's memory and work as they are.
// EXPECT: host-race
// ONLY: stand-in
#include "program.h"

int main() {
  int* data = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  check(cudaMemsetAsync(data, 1, kBytes, first));  // RACE
  check(cudaSetDevice(1));
  check(cudaMemsetAsync(deviceInts(), 0, kBytes));
  check(cudaDeviceReset());
  check(cudaSetDevice(0));
  check(cudaMemsetAsync(data, 2, kBytes, fixed() ? first : second));  // RACE
  return finish();
}
