// A value that a stream writes is a write of its four bytes.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver.h"

int main() {
  int* data = deviceInts();
  check(cudaMemsetAsync(data, 0, 8 * sizeof(int), newStream()));                        // RACE
  check(cuStreamWriteValue32(newStream(), addressOf(data + (fixed() ? 8 : 7)), 1, 0));  // RACE
  return finish();
}
