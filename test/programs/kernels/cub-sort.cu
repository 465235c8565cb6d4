// CUB's radix sort.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// LAUNCHER: env CUSAN_KERNELS_INCLUDE=*
// ONLY: gpu
#include <cub/device/device_radix_sort.cuh>

#include "data.h"

int main() {
  constexpr int kItems = 50000;
  const int* in = deviceArray(kItems, [](int i) { return i * 7919 % kItems; });
  int* out = filled(kItems, 0);
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, in, out, kItems));
  char* scratch = filled<char>(static_cast<int>(bytes), 0);
  check(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, kItems));
  return finishWith(element(out, 1234), 1234);
}
