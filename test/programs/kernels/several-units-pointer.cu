// One end of the race is in another translation unit, and is called through a pointer.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -fgpu-rdc
// ONLY: gpu
// WITH: several-units-cells.cuh
#include "data.h"

using Put = void (*)(int*, int, bool);
__device__ Put choosePut();

__global__ void mirror(int* out, bool wait) {
  __shared__ int cells[64];
  cells[localId()] = 0;
  __syncthreads();
  choosePut()(cells, localId(), wait);
  out[localId()] = cells[63 - localId()];  // RACE
}

int main() {
  int* out = filled(64, 0);
  mirror<<<1, 64>>>(out, fixed());
  return finishWith(element(out, 0), 63);
}
