// The race is in a recursive function that is called through a pointer.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

using Visit = void (*)(int*, int);

__device__ __noinline__ void countPlainly(int* cells, int node) {
  if (node >= 8) return;
  countPlainly(cells, 2 * node);
  countPlainly(cells, 2 * node + 1);
  ++cells[node];  // RACE
}

__device__ __noinline__ void countAtomically(int* cells, int node) { atomicAdd(&cells[node], 1); }

__device__ Visit visits[] = {countPlainly, countAtomically};

__global__ void count(int* cells, int how) { visits[how](cells, 1); }

int main() {
  int* cells = filled(8, 0);
  count<<<2, 32>>>(cells, fixed() ? 1 : 0);
  return finishWith(element(cells, 1), 64);
}
