// With relocatable device code, a callee that the linker chooses may do anything with a pointer.
// EXPECT: host-race
// UNPROVED: racy
// FLAGS: -fgpu-rdc
#include "program.h"

__device__ __attribute__((weak)) void update(int* data) { data[threadIdx.x] = 1; }

__global__ void run(int* data) { update(data); }

int main() {
  int* data = pinnedInts();
  run<<<1, 32>>>(data);  // RACE
  if (fixed()) check(cudaDeviceSynchronize());
  use(data[0]);  // RACE
  return finish();
}
