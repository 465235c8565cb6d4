// The host reads a result that a kernel may still be writing, unless given an argument. Found by CuSan.
#include <cstdio>

__global__ void square(int* values) { values[threadIdx.x] = static_cast<int>(threadIdx.x * threadIdx.x); }

int main(int argc, char** /*argv*/) {
  const int n = 32;
  int* values = nullptr;
  if (cudaMallocHost(&values, n * sizeof(int)) != cudaSuccess) return 1;
  square<<<1, n>>>(values);
  if (argc > 1) cudaDeviceSynchronize();
  std::printf("7 squared is %d\n", values[7]);
  cudaFreeHost(values);
}
