// One round in hundreds reads its result too early, long after the loop's guards have found their rhythm.
// EXPECT: host-race
#include "program.h"

int main() {
  int* data = deviceInts();
  int* host = pinnedInts();
  cudaStream_t stream = newStream();
  int sum = 0;
  for (int round = 0; round < 300; ++round) {
    check(cudaMemcpyAsync(host, data, kBytes, cudaMemcpyDeviceToHost, stream));  // RACE
    if (fixed() || round != 250) check(cudaStreamSynchronize(stream));
    sum += host[0];  // RACE
  }
  use(sum);
  return finish();
}
