// Kernels share a `__device__` variable that no argument names.
// EXPECT: host-race
#include "program.h"

__device__ int table[kCount];

__global__ void produce() { table[threadIdx.x] = 1; }
__global__ void consume(int* out, int first) { out[threadIdx.x] = table[first + threadIdx.x]; }

int main() {
  int* out = deviceInts();
  produce<<<1, 100, 0, newStream()>>>();                         // RACE
  consume<<<1, 100, 0, newStream()>>>(out, fixed() ? 100 : 99);  // RACE
  return finish();
}
