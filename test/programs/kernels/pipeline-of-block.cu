// A whole block copies and reads tiles through a cuda::pipeline, and one more through cooperative groups.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/pipeline>

#include "sync.h"

constexpr int kStages = 3;
constexpr int kWidth = 128;

using State = cuda::pipeline_shared_state<cuda::thread_scope_block, kStages>;

__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ __align__(16) int stages[kStages][kWidth];
  __shared__ __align__(alignof(State)) char state[sizeof(State)];
  const cooperative_groups::thread_block block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, reinterpret_cast<State*>(state));
  int total = 0;
  for (int tile = 0, fetched = 0; tile < tiles; ++tile) {
    for (; fetched < tiles && fetched < tile + kStages; ++fetched) {
      pipeline.producer_acquire();
      const int first = fetched * kWidth;
      cuda::memcpy_async(block, stages[fetched % kStages], &in[first], sizeof(stages[0]), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    total += stages[tile % kStages][kWidth - 1 - localId()];
    pipeline.consumer_release();
  }
  block.sync();
  cooperative_groups::memcpy_async(block, stages[0], in, sizeof(stages[0]));
  cooperative_groups::wait(block);
  out[globalId()] = total + stages[0][kWidth - 1 - localId()];
}

int main() {
  int* out = filled(8 * kWidth, 0);
  sum<<<8, kWidth>>>(counting(10 * kWidth), out, 10);
  return finishWith(element(out, kWidth - 1), 45LL * kWidth);
}
