// A launch completion event says that the kernel has begun: what came before it is over, but not the kernel itself.
// EXPECT: host-race
#include "launches/early_events.h"

int main() {
  int* before = deviceInts();
  int* data = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  cudaEvent_t event = untimedEvent();
  cudaLaunchAttribute attribute = atStart(event);
  const cudaLaunchConfig_t config = configOf(first, &attribute);
  fill<<<1, kCount, 0, first>>>(before, 1);
  check(cudaLaunchKernelEx(&config, fill<int>, data, 1));  // RACE
  check(cudaStreamWaitEvent(second, event));
  twice<<<1, kCount, 0, second>>>(deviceInts(), fixed() ? before : data);  // RACE
  return finish();
}
