// A tile that cuda::memcpy_async ties to a cuda::barrier is read after __syncthreads in place of that barrier.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "block-barrier.h"

template <bool kFixed>
__global__ void mirror(const int* in, int* out) {
  __shared__ __align__(16) int tile[128];
  cuda::barrier<cuda::thread_scope_block>& barrier = blockBarrier();
  if (localId() == 0) cuda::memcpy_async(tile, in, cuda::aligned_size_t<16>(sizeof(tile)), barrier);  // RACE
  kFixed ? barrier.arrive_and_wait() : __syncthreads();
  out[localId()] = tile[127 - localId()];  // RACE
  barrier.arrive_and_wait();
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(mirror)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 0), 127);
}
