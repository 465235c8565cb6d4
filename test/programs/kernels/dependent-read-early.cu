// A dependent launch reads its input before it waits for the kernel that writes it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void produce(int* cells) {
  cudaTriggerProgrammaticLaunchCompletion();
  cells[globalId()] = globalId();  // RACE
}

template <bool kFixed>
__global__ void consume(const int* cells, const int* weights, int* out) {
  const int weight = weights[globalId()];
  if (kFixed) cudaGridDependencySynchronize();
  const int cell = cells[globalId()];  // RACE
  if (!kFixed) cudaGridDependencySynchronize();
  out[globalId()] = weight * cell;
}

int main() {
  int* cells = filled(256, 0);
  const int* weights = filled(256, 2);
  int* out = filled(256, 0);
  launchWith(startingEarly(false), produce, 4, 64, cells);
  launchWith(startingEarly(), VARIANT_OF(consume), 4, 64, cells, weights, out);
  return finishWith(element(out, 100), 200);
}
