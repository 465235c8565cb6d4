// As many blocks as the device holds wait for each other, so probes may not cost it one.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void meet(int* arrived) {
  if (localId() == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < static_cast<int>(gridDim.x)) {
    }
  }
  __syncthreads();
}

int main() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  const int blocks = device.multiProcessorCount * (device.maxThreadsPerMultiProcessor / 256);
  int* arrived = filled(1, 0);
  meet<<<blocks, 256>>>(arrived);
  return finishWith(element(arrived, 0), blocks);
}
