// A block sends a row to its partner, and one thread arrives at the partner's mbarrier without waiting for the others.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

__device__ void arriveIn(Barrier& barrier, int rank) {
  asm volatile(
      "{ .reg .b32 remote;\n"
      "mapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [remote]; }"
      :
      : "r"(sharedAddress(&barrier)), "r"(rank)
      : "memory");
}

__device__ bool hasHeardFromCluster(Barrier& barrier) {
  int done = 0;
  asm volatile(
      "{ .reg .pred p;\n"
      "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], 0;\n"
      "selp.b32 %0, 1, 0, p; }"
      : "=r"(done)
      : "r"(sharedAddress(&barrier))
      : "memory");
  return done != 0;
}

template <bool kFixed>
__global__ void send(int* out) {
  __shared__ int inbox[64];
  __shared__ Barrier full;
  if (localId() == 0) full.init(1);
  clusterSync();
  inBlock(inbox, partner())[localId()] = globalId();  // RACE
  if (kFixed) __syncthreads();
  if (localId() == 0) arriveIn(full, partner());
  while (!hasHeardFromCluster(full)) {
  }
  out[globalId()] = inbox[localId()];  // RACE
  clusterSync();
}

int main() {
  int* out = filled(128, 0);
  launchWith(clustersOf(2), VARIANT_OF(send), 2, 64, out);
  return finishWith(element(out, 40), 104);
}
