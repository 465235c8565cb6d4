// A kernel that needs nearly all the registers that a block of 1,024 threads can have, and all its shared memory.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

constexpr int kLive = 44;
constexpr int kThreads = 1024;

template <bool kFixed>
__global__ void mix(const int* in, int* out) {
  __shared__ int cells[12 * kThreads];
  int live[kLive];
#pragma unroll
  for (int i = 0; i < kLive; ++i) live[i] = in[i * kThreads + localId()];
  cells[11 * kThreads + localId()] = live[0];  // RACE
  if (kFixed) __syncthreads();
  const int factor = cells[12 * kThreads - 1 - localId()];  // RACE
#pragma unroll
  for (int i = 0; i < kLive; ++i) out[i * kThreads + localId()] = live[i] * factor;
}

int main() {
  int* out = filled(kLive * kThreads, 0);
  VARIANT_OF(mix)<<<1, kThreads>>>(counting(kLive * kThreads), out);
  return finishWith(element(out, kThreads), 1024LL * 1023);
}
