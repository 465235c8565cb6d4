// One end of the race, and the barrier that mends it, are in another translation unit.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -fgpu-rdc
// ONLY: gpu
// WITH: several-units-cells.cuh
#include "data.h"

__device__ void put(int* cells, int value, bool wait);

__global__ void mirror(int* out, bool wait) {
  __shared__ int cells[64];
  cells[localId()] = 0;
  __syncthreads();
  put(cells, localId(), wait);
  out[localId()] = cells[63 - localId()];  // RACE
}

int main() {
  int* out = filled(64, 0);
  mirror<<<1, 64>>>(out, fixed());
  return finishWith(element(out, 0), 63);
}
