// The last holder of a reference count reads what the others wrote, though its decrement only releases.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/atomic>

#include "sync.h"

template <bool kFixed>
__global__ void drop(int* parts, int* holders, int* total) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> count(*holders);
  parts[blockId()] = blockId();  // RACE
  if (count.fetch_sub(1, kFixed ? cuda::memory_order_acq_rel : cuda::memory_order_release) != 1) return;
  for (int block = 0; block < 8; ++block) *total += parts[block];  // RACE
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(drop)<<<8, 1>>>(filled(8, 0), filled(1, 8), total);
  return finishWith(element(total, 0), 28);
}
