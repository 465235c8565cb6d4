// One round in hundreds leaves out its wait, long after launches like its own were observed.
// EXPECT: host-race
#include "program.h"

int main() {
  int* data = deviceInts();
  int* out = deviceInts();
  cudaStream_t producer = newStream();
  cudaStream_t consumer = newStream();
  for (int round = 0; round < 300; ++round) {
    fill<<<1, kCount, 0, producer>>>(data, 1);  // RACE
    if (fixed() || round != 250) check(cudaStreamSynchronize(producer));
    twice<<<1, kCount, 0, consumer>>>(out, data);  // RACE
    check(cudaStreamSynchronize(consumer));
  }
  return finish();
}
