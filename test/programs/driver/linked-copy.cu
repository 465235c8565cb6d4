// A program that links the driver copies through it, while the runtime may still be setting the source.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver.h"

int main() {
  int* from = deviceInts();
  int* to = deviceInts();
  cudaStream_t stream = newStream();
  check(cudaMemsetAsync(from, 1, kBytes, stream));                                                   // RACE
  check(cuMemcpyDtoDAsync(addressOf(to), addressOf(from), kBytes, fixed() ? stream : newStream()));  // RACE
  return finish();
}
