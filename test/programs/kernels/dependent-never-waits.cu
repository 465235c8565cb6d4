// A kernel that has no wait is launched as a dependent. It reads long after the write, which came before the trigger.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void produce(int* message) {
  *message = 42;  // RACE
  cudaTriggerProgrammaticLaunchCompletion();
}

__global__ void consume(const int* message, int* out) {
  idle(5);
  *out = *message;  // RACE
}

int main() {
  int* message = filled(1, 0);
  int* out = filled(1, 0);
  launchWith(startingEarly(false), produce, 1, 1, message);
  launchWith(startingEarly(!fixed()), consume, 1, 1, message, out);
  return finishWith(element(out, 0), 42);
}
