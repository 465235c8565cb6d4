#pragma once

#include <cuda/barrier>

#include "sync.h"

/// A barrier in shared memory for all of the block's threads, each of which must call this.
__device__ inline cuda::barrier<cuda::thread_scope_block>& blockBarrier() {
  __shared__ uint64_t storage;
  auto* barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block>*>(&storage);
  if (localId() == 0) {
    init(barrier, blockDim.x);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();
  return *barrier;
}
