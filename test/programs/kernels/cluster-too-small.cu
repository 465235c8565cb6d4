// Four blocks exchange rows over a cluster's barrier, and are launched in clusters of two.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

__global__ void reverse(int* rows, int* out) {
  rows[globalId()] = globalId();  // RACE
  clusterSync();
  out[globalId()] = rows[255 - globalId()];  // RACE
}

int main() {
  int* out = filled(256, 0);
  launchWith(clustersOf(fixed() ? 4 : 2), reverse, 4, 64, filled(256, 0), out);
  return finishWith(element(out, 0), 255);
}
