// A stream that waits for a value follows the stream that writes it, as far as that write.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver.h"

int main() {
  int* data = deviceInts();
  int* flag = deviceInts();
  cudaStream_t producer = newStream();
  cudaStream_t consumer = newStream();
  check(cudaMemset(flag, 0, kBytes));
  check(cudaDeviceSynchronize());
  if (!fixed()) check(cuStreamWriteValue32(producer, addressOf(flag), 1, 0));
  check(cudaMemsetAsync(data, 1, kBytes, producer));  // RACE
  if (fixed()) check(cuStreamWriteValue32(producer, addressOf(flag), 1, 0));
  check(cuStreamWaitValue32(consumer, addressOf(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
  check(cudaMemsetAsync(data, 2, kBytes, consumer));  // RACE
  return finish();
}
