// In a 3D grid, the output index leaves out the block's z. Each block has its own shared memory.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void stamp(const int* in, int* out) {
  __shared__ int cells[8];
  const unsigned cell = (threadIdx.z * 2 + threadIdx.y) * 2 + threadIdx.x;
  const unsigned block = (blockIdx.z * 2 + blockIdx.y) * 3 + blockIdx.x;
  cells[cell] = in[block * 8 + cell];
  __syncthreads();
  out[(kFixed ? block : block % 6) * 8 + cell] = cells[7 - cell];  // RACE
}

int main() {
  int* out = filled(96, 0);
  VARIANT_OF(stamp)<<<dim3(3, 2, 2), dim3(2, 2, 2)>>>(counting(96), out);
  return finishWith(element(out, 88), 95);
}
