// The build raises the limit on registers, and a block of 1,024 threads no longer fits.
// EXPECT: none
// FLAGS: --cusan-kernels -O2 -Xcuda-ptxas --maxrregcount=255
// NOTE: A launch did not fit the device
// ONLY: gpu
#include "data.h"

constexpr int kLive = 100;

__global__ void mix(const volatile int* in, int* out) {
  int live[kLive];
#pragma unroll
  for (int i = 0; i < kLive; ++i) live[i] = in[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kLive; ++i) out[localId() * kLive + i] = live[i];
}

int main() {
  mix<<<1, 1024>>>(counting(kLive), filled(1024 * kLive, 0));
  return finishWith(cudaGetLastError(), cudaErrorLaunchOutOfResources);
}
