// A flag that is read with acquire is written relaxed.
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
    flag.store(1, kFixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
    return;
  }
  while (flag.load(cuda::memory_order_acquire) == 0) {
  }
  *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
