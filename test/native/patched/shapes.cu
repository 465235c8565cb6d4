// Kernels whose probes rewrite.test.ts looks at. It finds lines by their comments.
#include <cooperative_groups.h>

#include <cstdio>

#define KERNEL extern "C" __global__ void

namespace {

__device__ int onlyForTheHost;

__device__ __forceinline__ void put(int* cell, int value) {
  *cell = value;  // inlined store
}

__device__ void vote(int* cell) {  // cusan:intended-race
  *cell = static_cast<int>(threadIdx.x);
}

__device__ __noinline__ int depthOf(const int* next, int at) {
  __threadfence();
  return at == 0 ? 0 : 1 + (2 * depthOf(next, next[at]));
}

__device__ __noinline__ int firstOf(const int* cells, int) { return *cells; }

}  // namespace

KERNEL tiles(const float* in, float* out) {
  __shared__ float tile[256];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const float mirrored = tile[255 - threadIdx.x];
  __syncthreads();
  tile[threadIdx.x] += mirrored;
  out[threadIdx.x] = tile[threadIdx.x ^ 1];
}

KERNEL inlines(int* cells) {
  put(cells + 1, 2);  // inlining call
  vote(cells);
}

KERNEL flags(volatile int* flag, const volatile int* data, int* out) {
  while (*flag == 0) {
  }
  __threadfence_block();
  *out = *data;
  atomicAdd_block(out + 1, 1);
}

KERNEL swaps(int* greatest) {
  for (int old = *greatest, expected = ~old; old != expected;) {
    expected = old;
    old = atomicCAS(greatest, expected, max(expected, static_cast<int>(threadIdx.x)));
  }
}

KERNEL calls(int* cells) {
  int (*const chosen)(const int*, int) = threadIdx.x == 0 ? depthOf : firstOf;
  void* block = malloc(4);
  printf("%d %p\n", chosen(cells, 3), block);
  free(block);
}

KERNEL phases(int* cells) {
  cells[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  cells[blockIdx.x + 1] = 2;
}

KERNEL widened(const float4* points, float* out) {
  const float4 point = points[threadIdx.x];
  *out = point.x + point.y + point.w;
}

KERNEL speculated(int* out, unsigned reader) {
  __shared__ int carry;
  if (threadIdx.x == 0) carry = *out;
  out[threadIdx.x + 64] = 1;
  out[threadIdx.x] = threadIdx.x == reader ? carry : 7;
}

KERNEL arms(int* out) {
  __shared__ int cell;
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 0; // of producers" ::: "memory");
    cell = *out;
  } else {
    asm volatile("bar.sync 0; // of consumers" ::: "memory");
    *out = cell;
  }
}

KERNEL __launch_bounds__(512, 3) bounded(int* cells) { cells[threadIdx.x] = 0; }

KERNEL surface(cudaSurfaceObject_t image) { surf1Dwrite(1, image, 0); }

void* addressOfHostsVariable() {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, onlyForTheHost);
  return address;
}
