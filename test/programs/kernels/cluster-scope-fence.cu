// A message is fenced for the cluster, and read in another.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

__device__ void fenceCluster() { asm volatile("fence.acq_rel.cluster;" ::: "memory"); }

__global__ void handOver(int* message, int* ready, int* out, int reader) {
  if (blockId() == 0) {
    *message = 42;  // RACE
    fenceCluster();
    atomicExch(ready, 1);
  } else if (blockId() == reader) {
    poll(ready);
    fenceCluster();
    *out = *message;  // RACE
  }
}

int main() {
  int* out = filled(1, 0);
  launchWith(clustersOf(2), handOver, 4, 1, filled(1, 0), filled(1, 0), out, fixed() ? 1 : 2);
  return finishWith(element(out, 0), 42);
}
