// A flag between two blocks is released with the block's scope.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/atomic>

#include "sync.h"

template <bool kFixed>
__global__ void handOver(int* message, int* ready, int* out) {
  constexpr cuda::thread_scope kScope = kFixed ? cuda::thread_scope_device : cuda::thread_scope_block;
  if (blockId() == 0) {
    *message = 42;                                                                  // RACE
    cuda::atomic_ref<int, kScope>(*ready).exchange(1, cuda::memory_order_release);  // RACE
    return;
  }
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(*ready);
  while (flag.load(cuda::memory_order_acquire) == 0) {  // RACE
  }
  *out = *message;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(handOver)<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
