// CUB loads and stores through lines of PTX.
// EXPECT: host-race
#include <cub/thread/thread_load.cuh>
#include <cub/thread/thread_store.cuh>

#include "program.h"

__global__ void copy(int* out, int* in) {
  cub::ThreadStore<cub::STORE_CG>(out + threadIdx.x, cub::ThreadLoad<cub::LOAD_CG>(in + threadIdx.x));
}

int main() {
  int* in = pinnedInts();
  int* out = pinnedInts();
  copy<<<1, 100>>>(out, in);  // RACE
  use(in[99]);
  use(out[fixed() ? 100 : 99]);  // RACE
  return finish();
}
