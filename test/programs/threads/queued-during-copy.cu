// A blocking copy waits for the work that was queued before it began, and not for what another thread queues meanwhile.
// The stand-in runs a host function within the copy, which gives the other thread its turn.
// EXPECT: host-race
// ONLY: stand-in
#include <thread>

#include "program.h"

static int* data;
static cudaStream_t blocking;

static void queue() {
  check(cudaMemsetAsync(data, 1, kBytes, blocking));  // RACE
}

int main() {
  data = deviceInts();
  int* other = deviceInts();
  int* host = pinnedInts();
  blocking = newStream();
  cudaStream_t apart = newStream(cudaStreamNonBlocking);
  check(cudaLaunchHostFunc(nullptr, [](void*) { std::thread(queue).join(); }, nullptr));
  check(cudaMemcpy(host, other, kBytes, cudaMemcpyDeviceToHost));
  use(host[0]);
  check(cudaMemsetAsync(other, 0, kBytes, apart));
  if (fixed()) check(cudaStreamSynchronize(blocking));
  check(cudaMemsetAsync(data, 2, kBytes, apart));  // RACE
  return finish();
}
