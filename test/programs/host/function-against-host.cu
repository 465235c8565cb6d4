// A host function follows what the host did before queuing it, and races with what the host does next.
// EXPECT: host-race
// HOST: pageable
#include "host/gate.h"

static void increment(void* counter) {
  ++*static_cast<int*>(counter);  // RACE
}

int main() {
  static int counter = 0;
  cudaStream_t stream = newStream();
  counter = 1;
  closeGate(stream);
  check(cudaLaunchHostFunc(stream, increment, &counter));
  if (!fixed()) use(counter);  // RACE
  openGate();
  check(cudaStreamSynchronize(stream));
  use(counter);
  return finish();
}
