// CUB's device-wide scan, whose blocks look back at each other's flags.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// LAUNCHER: env CUSAN_KERNELS_INCLUDE=*
// ONLY: gpu
#include <cub/device/device_scan.cuh>

#include "data.h"

int main() {
  constexpr int kItems = 50000;
  const int* in = filled(kItems, 3);
  int* out = filled(kItems, 0);
  size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, in, out, kItems));
  char* scratch = filled<char>(static_cast<int>(bytes), 0);
  check(cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, kItems));
  return finishWith(element(out, kItems - 1), 3LL * kItems);
}
