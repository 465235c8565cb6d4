// A copy waits for a programmatic event. Only a kernel can go on to wait for the end of the launch that fired it.
// EXPECT: host-race
#include "launches/early_events.h"

int main() {
  int* data = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  cudaEvent_t event = untimedEvent();
  cudaLaunchAttribute attribute = atTrigger(event);
  attribute.val.programmaticEvent.triggerAtBlockStart = 1;
  const cudaLaunchConfig_t config = configOf(first, &attribute);
  check(cudaLaunchKernelEx(&config, fill<int>, data, 1));  // RACE
  if (fixed()) check(cudaEventRecord(event, first));
  check(cudaStreamWaitEvent(second, event));
  check(cudaMemcpyAsync(deviceInts(), data, kBytes, cudaMemcpyDefault, second));  // RACE
  return finish();
}
