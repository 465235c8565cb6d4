// A library as projects build them with nvcc and load them into Python: see extension.py.
#include <cuda_runtime.h>

static __global__ void doubleEach(float* data, int count) {
  const int i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < count) data[i] *= 2;
}

extern "C" int double_in_place(float* data, int count, cudaStream_t stream) {
  doubleEach<<<(count + 255) / 256, 256, 0, stream>>>(data, count);
  return cudaGetLastError();
}

extern "C" int concatenate(char* target, void* first, void* second, size_t bytes, cudaStream_t stream) {
  void* targets[] = {target, target + bytes};
  void* sources[] = {first, second};
  size_t sizes[] = {bytes, bytes};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t from = 0;
#if CUDART_VERSION >= 13000
  return cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &from, 1, stream);
#else
  size_t failed = 0;
  return cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &from, 1, &failed, stream);
#endif
}
