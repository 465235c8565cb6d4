// A kernel finds its buffers in a table in device memory, so no argument names them.
// EXPECT: host-race
// UNPROVED: racy fixed
#include "program.h"

__global__ void clearEach(int* const* table) { table[blockIdx.x][threadIdx.x] = 0; }

int main() {
  int* buffers[] = {deviceInts(), deviceInts(), deviceInts()};
  int** table = nullptr;
  check(cudaMalloc(&table, sizeof buffers));
  check(cudaMemcpy(table, buffers, sizeof buffers, cudaMemcpyHostToDevice));
  clearEach<<<2, kCount, 0, newStream()>>>(table);                           // RACE
  check(cudaMemsetAsync(buffers[fixed() ? 2 : 1], 1, kBytes, newStream()));  // RACE
  return finish();
}
