// A kernel with no arguments runs a functor that was copied to constant memory.
// EXPECT: host-race
// UNPROVED: racy
#include "program.h"

struct Clear {
  int* data;
  __device__ void operator()(unsigned i) const { data[i] = 0; }
};
__constant__ Clear functor;

__global__ void run() { functor(threadIdx.x); }

int main() {
  const Clear clear{deviceInts()};
  cudaStream_t stream = newStream();
  check(cudaMemcpyToSymbol(functor, &clear, sizeof clear));
  run<<<1, kCount, 0, stream>>>();                                                // RACE
  check(cudaMemsetAsync(clear.data, 1, kBytes, fixed() ? stream : newStream()));  // RACE
  return finish();
}
