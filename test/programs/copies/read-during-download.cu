// An asynchronous copy to pinned memory returns at once.
// EXPECT: host-race
#include "program.h"

int main() {
  int* host = pinnedInts();
  cudaStream_t stream = newStream();
  check(cudaMemcpyAsync(host, deviceInts(), kBytes, cudaMemcpyDefault, stream));  // RACE
  if (fixed()) check(cudaStreamSynchronize(stream));
  use(host[kCount - 1]);  // RACE
  return finish();
}
