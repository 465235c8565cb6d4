// Callbacks of two streams have no order, although CUDA runs them on one thread, and the first is over by chance.
// EXPECT: host-race
// HOST: pageable
#include "program.h"

static int total = 0;
static int started = 0;

static void add(cudaStream_t, cudaError_t, void*) {
  total = total + 1;  // RACE
  __atomic_store_n(&started, 1, __ATOMIC_RELAXED);
}

int main() {
  cudaStream_t stream = newStream();
  check(cudaStreamAddCallback(stream, add, nullptr, 0));
  cudaStream_t other = newStream();
  // The query only lets the stand-in get on.
  while (__atomic_load_n(&started, __ATOMIC_RELAXED) == 0) cudaStreamQuery(other);
  check(cudaStreamAddCallback(fixed() ? stream : other, add, nullptr, 0));
  const int status = finish();
  use(total);
  return status;
}
