// A kernel that a programmatic event lets start in another stream reads its input before it waits.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "launches/early_events.h"
#include "sync.h"

__global__ void produce(int* cells) {
  cudaTriggerProgrammaticLaunchCompletion();
  cells[globalId()] = globalId();  // RACE
}

template <bool kFixed>
__global__ void consume(const int* cells, int* out) {
  if (kFixed) cudaGridDependencySynchronize();
  const int cell = cells[globalId()];  // RACE
  if (!kFixed) cudaGridDependencySynchronize();
  out[globalId()] = 2 * cell;
}

int main() {
  int* cells = filled(256, 0);
  int* out = filled(256, 0);
  cudaStream_t second = newStream();
  cudaEvent_t event = untimedEvent();
  launchWith(atTrigger(event), produce, 4, 64, cells);
  check(cudaStreamWaitEvent(second, event));
  VARIANT_OF(consume)<<<4, 64, 0, second>>>(cells, out);
  return finishWith(element(out, 100), 200);
}
