// CUB's device-wide reduction.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// LAUNCHER: env CUSAN_KERNELS_INCLUDE=*
// ONLY: gpu
#include <cub/device/device_reduce.cuh>

#include "data.h"

int main() {
  constexpr int kItems = 50000;
  const int* in = filled(kItems, 3);
  int* out = filled(1, 0);
  size_t bytes = 0;
  check(cub::DeviceReduce::Sum(nullptr, bytes, in, out, kItems));
  char* scratch = filled<char>(static_cast<int>(bytes), 0);
  check(cub::DeviceReduce::Sum(scratch, bytes, in, out, kItems));
  return finishWith(element(out, 0), 3LL * kItems);
}
