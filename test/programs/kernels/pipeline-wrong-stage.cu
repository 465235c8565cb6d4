// A thread's cuda::pipeline has two stages in flight. It waits for the older, and reads the newer.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/pipeline>

#include "sync.h"

template <bool kFixed>
__global__ void mirror(const int* in, int* out) {
  __shared__ int stages[2][64];
  cuda::pipeline<cuda::thread_scope_thread> pipeline = cuda::make_pipeline();
  for (int stage = 0; stage < 2; ++stage) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stages[stage][localId()], &in[stage * 64 + localId()], sizeof(int), pipeline);  // RACE
    pipeline.producer_commit();
  }
  int total = 0;
  for (int stage = 0; stage < 2; ++stage) {
    pipeline.consumer_wait();
    __syncthreads();
    total += stages[kFixed ? stage : 1 - stage][63 - localId()];  // RACE
    pipeline.consumer_release();
  }
  out[localId()] = total;
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(mirror)<<<1, 64>>>(counting(128), out);
  return finishWith(element(out, 63), 64);
}
