// An array that is indexed at run time keeps a functor in memory. Its pointers are followed all the same.
// EXPECT: host-race
#include "program.h"

struct Filter {
  int* in;
  int weights[4];
  int* out;

  __device__ void operator()(unsigned i) const { out[i] = weights[i % 4] * in[i]; }
};

__device__ __noinline__ void apply(Filter filter) { filter(threadIdx.x); }
__global__ void run(Filter filter) { apply(filter); }

int main() {
  const Filter filter{pinnedInts(), {1, 2, 2, 1}, pinnedInts()};
  run<<<1, 100>>>(filter);  // RACE
  use(filter.in[99]);
  use(filter.out[fixed() ? 100 : 99]);  // RACE
  return finish();
}
