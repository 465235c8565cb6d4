// Before sm_90, the toolkit builds this atomic from a plain read and compare-and-swap.
// EXPECT: none
// FLAGS: --cusan-kernels -O2 --no-offload-arch=all --offload-arch=sm_80 --cuda-include-ptx=all
// ONLY: gpu
#include <cuda_bf16.h>

#include "data.h"

__global__ void count(__nv_bfloat16* total) { atomicAdd(total, __float2bfloat16(1)); }

int main() {
  auto* total = filled<__nv_bfloat16>(2, 0);
  count<<<4, 32>>>(total);
  return finishWith(static_cast<int>(__bfloat162float(element(total, 0))), 128);
}
