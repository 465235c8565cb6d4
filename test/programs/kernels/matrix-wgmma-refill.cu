// An operand in shared memory is overwritten while the wgmma that reads it is in flight.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2 --no-offload-arch=all --offload-arch=sm_90a
// ONLY: gpu
#include "copies.h"

constexpr unsigned kTwoOnes = 0x3c003c00;

/// Of a matrix made of 8×8 pieces that follow each other, two in a row, with no swizzle.
__device__ uint64_t describe(const unsigned* matrix) {
  return sharedAddress(matrix) >> 4 | uint64_t{128 >> 4} << 16 | uint64_t{256 >> 4} << 32;
}

__device__ void startProduct(float4& sum, const unsigned* left, const unsigned* right) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
               : "l"(describe(left)), "l"(describe(right))
               : "memory");
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ void waitForProduct(float4& sum) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)::"memory");
}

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
