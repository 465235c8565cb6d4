// CUB's selection in place, whose blocks overwrite what earlier ones have read. That is no fault of the program.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cub/device/device_select.cuh>

#include "data.h"

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2 != 0; }
};

int main() {
  constexpr int kItems = 50000;
  int* items = filled(kItems, 3);
  int* count = filled(1, 0);
  check(cudaMemset(items, 0, kItems / 50 * sizeof(int)));
  size_t bytes = 0;
  check(cub::DeviceSelect::If(nullptr, bytes, items, count, kItems, IsOdd()));
  char* scratch = filled<char>(static_cast<int>(bytes), 0);
  check(cub::DeviceSelect::If(scratch, bytes, items, count, kItems, IsOdd()));
  return finishWith(element(count, 0), kItems - (kItems / 50));
}
