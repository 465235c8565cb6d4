// One block hands data to another through libcu++'s atomics.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/atomic>

#include "data.h"

__global__ void handOver(const int* in, int* out, int* message, int* ready) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(*ready);
  if (blockIdx.x == 0) {
    *message = in[5];
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(cuda::memory_order_acquire) == 0) {
  }
  *out = *message;
}

int main() {
  int* out = filled(1, 0);
  handOver<<<2, 1>>>(counting(8), out, filled(1, 0), filled(1, 0));
  return finishWith(element(out, 0), 5);
}
