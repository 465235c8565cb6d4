// A wait is for the work that was queued before it began, and not for what another thread queues meanwhile.
// The stand-in runs a host function within the wait, which gives the other thread its turn.
// EXPECT: host-race
// ONLY: stand-in
#include <sched.h>

#include <thread>

#include "program.h"

static int turn = 0;

static void pass(int next) { __atomic_store_n(&turn, next, __ATOMIC_RELAXED); }

static void await(int wanted) {
  while (__atomic_load_n(&turn, __ATOMIC_RELAXED) != wanted) sched_yield();
}

static void letOtherQueue(void*) {
  pass(1);
  await(2);
}

int main() {
  int* data = deviceInts();
  cudaStream_t shared = newStream();
  cudaStream_t second = newStream();
  std::thread other([=] {
    await(1);
    check(cudaMemsetAsync(data, 1, kBytes, shared));  // RACE
    pass(2);
  });
  check(cudaLaunchHostFunc(shared, letOtherQueue, nullptr));
  check(cudaStreamSynchronize(shared));
  other.join();
  if (fixed()) check(cudaStreamSynchronize(shared));
  check(cudaMemsetAsync(data, 2, kBytes, second));  // RACE
  return finish();
}
