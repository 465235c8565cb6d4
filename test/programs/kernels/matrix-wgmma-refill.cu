// An operand in shared memory is overwritten while the wgmma that reads it is in flight.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2 --no-offload-arch=all --offload-arch=sm_90a
// ONLY: gpu
#include "matrices.h"

constexpr unsigned kTwoOnes = 0x3c003c00;

template <bool kFixed>
__global__ void multiply(float4* out) {
  __shared__ __align__(128) unsigned left[512];
  __shared__ __align__(128) unsigned right[64];
  for (int i = localId(); i < 512; i += 128) left[i] = kTwoOnes;
  if (localId() < 64) right[localId()] = kTwoOnes;
  fenceProxy();
  __syncthreads();
  float4 sum = {};
  startProduct(sum, left, right);  // RACE
  if (kFixed) waitForProduct(sum);
  __syncthreads();
  if (localId() < 64) right[localId()] = 0;  // RACE
  waitForProduct(sum);
  out[localId()] = sum;
}

int main() {
  float* out = filled<float>(512, 0);
  VARIANT_OF(multiply)<<<1, 128>>>(reinterpret_cast<float4*>(out));
  return finishWith(static_cast<int>(element(out, 300)), 16);
}
