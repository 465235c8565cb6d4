// A prefetch on a blocking stream waits for the default stream, and so does a wait for the prefetch.
// EXPECT: host-race
// HOST: managed
// ONLY: stand-in
#include "program.h"

int main() {
  int* data = nullptr;
  check(cudaMallocManaged(&data, kBytes));
  cudaStream_t stream = newStream(fixed() ? cudaStreamDefault : cudaStreamNonBlocking);
  fill<<<1, kCount>>>(data, 7);  // RACE
#if CUDART_VERSION >= 13000
  check(cudaMemPrefetchAsync(data, kBytes, {cudaMemLocationTypeHost, 0}, 0, stream));
#else
  check(cudaMemPrefetchAsync(data, kBytes, cudaCpuDeviceId, stream));
#endif
  check(cudaStreamSynchronize(stream));
  use(data[0]);  // RACE
  return finish();
}
