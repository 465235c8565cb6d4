// A dependent launch clears a buffer before its wait, while the kernel ahead of it may still read that.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void gather(const int* scratch, int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  out[globalId()] = scratch[255 - globalId()];  // RACE
}

template <bool kFixed>
__global__ void next(int* scratch, int* out) {
  if (kFixed) cudaGridDependencySynchronize();
  scratch[globalId()] = 0;  // RACE
  if (!kFixed) cudaGridDependencySynchronize();
  ++out[globalId()];
}

int main() {
  int* scratch = counting(256);
  int* out = filled(256, 0);
  launchWith(startingEarly(false), gather, 4, 64, scratch, out);
  launchWith(startingEarly(), VARIANT_OF(next), 4, 64, scratch, out);
  return finishWith(element(out, 0), 256);
}
