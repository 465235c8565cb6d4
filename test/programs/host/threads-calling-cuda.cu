// The locks inside CUDA do not order the threads that call it.
// EXPECT: host-race
// HOST: pageable
#include <thread>

#include "program.h"

alignas(8) static int shared = 0;
alignas(8) static int turn = 0;

int main() {
  int* data = deviceInts();
  std::thread other([=] {
    shared = 1;  // RACE
    check(cudaFree(deviceInts()));
    check(cudaMemsetAsync(data, 0, kBytes));
    fixed() ? __atomic_store_n(&turn, 1, __ATOMIC_RELEASE) : __atomic_store_n(&turn, 1, __ATOMIC_RELAXED);
  });
  while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) == 0) std::this_thread::yield();
  check(cudaFree(deviceInts()));
  use(shared);  // RACE
  other.join();
  return finish();
}
