// Thrust on two halves of one buffer, in two streams.
// EXPECT: host-race
#include <thrust/for_each.h>
#include <thrust/system/cuda/execution_policy.h>

#include "program.h"

struct Increment {
  __device__ void operator()(int& value) const { ++value; }
};

int main() {
  int* data = deviceInts();
  int* middle = data + (kCount / 2);
  const auto& policy = thrust::cuda::par_nosync;
  thrust::for_each(policy.on(newStream()), data, middle + (fixed() ? 0 : 1), Increment{});  // RACE
  thrust::for_each(policy.on(newStream()), middle, data + kCount, Increment{});             // RACE
  return finish();
}
