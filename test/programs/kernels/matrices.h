// Matrix instructions that read shared memory. Those of wgmma need sm_90a.
#pragma once

#include "copies.h"

__device__ inline int loadMatrix(const int* row) {
  int fragment = 0;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(fragment)
               : "r"(sharedAddress(row))
               : "memory");
  return fragment;
}

/// Of a matrix made of 8×8 pieces that follow each other, two in a row, with no swizzle.
__device__ inline uint64_t describe(const unsigned* matrix) {
  return sharedAddress(matrix) >> 4 | uint64_t{128 >> 4} << 16 | uint64_t{256 >> 4} << 32;
}

__device__ inline void startProduct(float4& sum, const unsigned* left, const unsigned* right) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
               : "l"(describe(left)), "l"(describe(right))
               : "memory");
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ inline void waitForProduct(float4& sum) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)::"memory");
}
