// Threads read their neighbours' cells between their arrival at a cuda::barrier and their wait.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "block-barrier.h"

template <bool kFixed>
__global__ void exchange(const int* in, int* out) {
  __shared__ int cells[64];
  cuda::barrier<cuda::thread_scope_block>& barrier = blockBarrier();
  cells[localId()] = in[localId()];  // RACE
  auto token = barrier.arrive();
  if (kFixed) barrier.wait(cuda::std::move(token));
  out[localId()] = cells[localId() ^ 32];  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(exchange)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 32);
}
