// A kernel touches more places than can be noted one by one, and finds their array through a pointer in memory.
// EXPECT: none
// ONLY: gpu
#include "program.h"

constexpr size_t kStride = 1 << 14;
constexpr unsigned kBlocks = 400;

__global__ void touchSparsely(int* const* array) { (*array)[((blockIdx.x * blockDim.x) + threadIdx.x) * kStride] = 1; }

int main() {
  int* array = nullptr;
  int** pointer = nullptr;
  int* other = deviceInts();
  check(cudaMalloc(&array, kStride * kBlocks * kBytes));
  check(cudaMalloc(&pointer, sizeof array));
  check(cudaMemcpy(pointer, &array, sizeof array, cudaMemcpyHostToDevice));
  touchSparsely<<<kBlocks, kCount, 0, newStream()>>>(pointer);
  check(cudaMemsetAsync(other, 0, kBytes, newStream()));
  return finish();
}
