// The consumer warp of a block's cuda::pipeline releases each stage before it reads it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cooperative_groups.h>
#include <cuda/pipeline>

#include "sync.h"

using State = cuda::pipeline_shared_state<cuda::thread_scope_block, 2>;

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ int stages[2][32];
  __shared__ __align__(alignof(State)) char state[sizeof(State)];
  const auto role = warpId() == 0 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), reinterpret_cast<State*>(state), role);
  int total = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    if (role == cuda::pipeline_role::producer) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&stages[tile % 2][laneId()], &in[tile * 32 + laneId()], sizeof(int), pipeline);  // RACE
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      if (!kFixed) pipeline.consumer_release();
      total += stages[tile % 2][31 - laneId()];  // RACE
      if (kFixed) pipeline.consumer_release();
    }
  }
  __syncthreads();
  out[localId()] = total;
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(sum)<<<1, 64>>>(counting(8 * 32), out, 8);
  return finishWith(element(out, 63), 28LL * 32);
}
