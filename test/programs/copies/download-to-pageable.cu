// An asynchronous copy to pageable memory only might have finished when it returns.
// EXPECT: host-race
// HOST: pageable
// HINT: not guaranteed
#include "program.h"

int main() {
  static int host[kCount];
  cudaStream_t stream = newStream();
  check(cudaMemcpyAsync(host, deviceInts(), kBytes, cudaMemcpyDefault, stream));  // RACE
  if (fixed()) check(cudaStreamSynchronize(stream));
  use(host[kCount - 1]);  // RACE
  return finish();
}
