// The very last round leaves out its wait, so no later launch can be watched. Those before it read the same bytes.
// EXPECT: host-race
#include "program.h"

int main() {
  int* in = deviceInts();
  int* data = deviceInts();
  cudaStream_t producer = newStream();
  cudaStream_t consumer = newStream();
  for (int round = 0; round < 20; ++round) {
    fill<<<1, kCount, 0, producer>>>(in, round);
    twice<<<1, kCount, 0, producer>>>(data, in);  // RACE
    if (fixed() || round != 19) check(cudaStreamSynchronize(producer));
  }
  check(cudaMemsetAsync(data, 0, kBytes, consumer));  // RACE
  return finish();
}
