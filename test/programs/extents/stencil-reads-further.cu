// A stencil reads one element more than it writes, at each end.
// EXPECT: host-race
#include "program.h"

__global__ void smooth(int* data, int begin, int end) {
  const int i = begin + threadIdx.x;
  const int sum = i < end ? data[i - 1] + data[i + 1] : 0;
  __syncthreads();
  if (i < end) data[i] = sum / 2;
}

int main() {
  int* data = deviceInts();
  int* edge = pinnedInts();
  smooth<<<1, 128, 0, newStream()>>>(data, 1, 100);  // RACE
  check(cudaMemcpyAsync(edge, data + 100, sizeof(int), cudaMemcpyDeviceToHost, newStream()));
  check(cudaMemsetAsync(data + (fixed() ? 101 : 0), 0, sizeof(int), newStream()));  // RACE
  return finish();
}
