// A third kernel reads the first one's result before its wait, though the second lets it start before its own wait.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void first(int* weights) {
  cudaTriggerProgrammaticLaunchCompletion();
  weights[localId()] = 3;  // RACE
}

__global__ void second(int* cells) {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
  cells[localId()] = localId();
}

template <bool kFixed>
__global__ void third(const int* weights, const int* cells, int* out) {
  if (kFixed) cudaGridDependencySynchronize();
  const int weight = weights[localId()];  // RACE
  if (!kFixed) cudaGridDependencySynchronize();
  out[localId()] = weight * cells[localId()];
}

int main() {
  int* weights = filled(64, 0);
  int* cells = filled(64, 0);
  int* out = filled(64, 0);
  launchWith(startingEarly(false), first, 1, 64, weights);
  launchWith(startingEarly(), second, 1, 64, cells);
  launchWith(startingEarly(), VARIANT_OF(third), 1, 64, weights, cells, out);
  return finishWith(element(out, 10), 30);
}
