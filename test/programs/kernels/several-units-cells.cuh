// The second translation unit of the several-units programs.
__device__ void put(int* cells, int value, bool wait) {
  cells[threadIdx.x] = value;
  if (wait) __syncthreads();
}

template <typename T>
__device__ void putAs(T* cells, T value, bool wait) {
  cells[threadIdx.x] = value;
  if (wait) __syncthreads();
}
template __device__ void putAs(int*, int, bool);

using Put = void (*)(int*, int, bool);

__device__ Put choosePut() {
  return [](int* cells, int value, bool wait) { put(cells, value, wait); };
}
