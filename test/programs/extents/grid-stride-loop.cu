// A grid-stride loop reaches its limit however small the grid is, and -O0 bounds it as well.
// EXPECT: host-race
// FLAGS: -O0
#include "program.h"

__device__ size_t firstIndex() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

__global__ void scale(int* data, size_t count) {
  for (size_t i = firstIndex(); i < count; i += gridDim.x * blockDim.x) data[i] *= 2;
}

int main() {
  int* data = deviceInts();
  scale<<<2, 8, 0, newStream()>>>(data, fixed() ? 201 : 202);       // RACE
  check(cudaMemsetAsync(data + 201, 0, sizeof(int), newStream()));  // RACE
  return finish();
}
