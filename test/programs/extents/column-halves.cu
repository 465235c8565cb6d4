// The left and right columns of a matrix alternate in memory without meeting.
// EXPECT: host-race
#include "program.h"

__global__ void clear(int* matrix, size_t pitch, int columns, int rows) {
  const int x = (blockIdx.x * blockDim.x) + threadIdx.x;
  const int y = (blockIdx.y * blockDim.y) + threadIdx.y;
  if (x < columns && y < rows) reinterpret_cast<int*>(reinterpret_cast<char*>(matrix) + (y * pitch))[x] = 0;
}

int main() {
  int* matrix = deviceInts();
  const size_t pitch = 16 * sizeof(int);
  clear<<<dim3(3, 4), dim3(4, 4), 0, newStream()>>>(matrix, pitch, fixed() ? 9 : 10, 15);  // RACE
  clear<<<dim3(3, 4), dim3(4, 4), 0, newStream()>>>(matrix + 9, pitch, 7, 15);             // RACE
  return finish();
}
