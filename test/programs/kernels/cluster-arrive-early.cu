// A block sends its partner a row between its arrival at the cluster's barrier and its wait.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

template <bool kFixed>
__global__ void send(int* out) {
  __shared__ int inbox[64];
  clusterSync();
  if (!kFixed) clusterArrive();
  inBlock(inbox, partner())[localId()] = globalId();  // RACE
  if (kFixed) clusterArrive();
  clusterWait();
  out[globalId()] = inbox[localId()];  // RACE
  clusterSync();
}

int main() {
  int* out = filled(128, 0);
  launchWith(clustersOf(2), VARIANT_OF(send), 2, 64, out);
  return finishWith(element(out, 0), 64);
}
