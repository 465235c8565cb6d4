// A relaxed flag stands between libcu++'s fences, of which the reader's has the block's scope.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/atomic>

#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* message, int* ready, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(*ready);
  if (blockId() == 0) {
    *message = 42;  // RACE
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
    flag.store(1, cuda::memory_order_relaxed);
    return;
  }
  while (flag.load(cuda::memory_order_relaxed) == 0) {
  }
  cuda::atomic_thread_fence(cuda::memory_order_acquire, kFixed ? cuda::thread_scope_device : cuda::thread_scope_block);
  *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
