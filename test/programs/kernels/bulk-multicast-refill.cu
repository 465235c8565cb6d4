// One block copies each tile to both blocks of its cluster, and refills when only its own threads have read.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "bulk-forms.h"
#include "cluster.h"

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ __align__(16) int tile[64];
  __shared__ Barrier landed[2];
  if (localId() < 2) landed[localId()].init(1);
  clusterSync();
  int total = 0;
  for (int at = 0; at < tiles; ++at) {
    const int first = at * 64;
    if (localId() == 0) landed[at].arriveExpecting(sizeof(tile));
    if (globalId() == 0) bulkMulticast(tile, &in[first], sizeof(tile), landed[at], 0b11);  // RACE
    landed[at].wait(0);
    total += tile[63 - localId()];  // RACE
    kFixed ? clusterSync() : __syncthreads();
  }
  clusterSync();
  out[globalId()] = total;
}

int main() {
  int* out = filled(128, 0);
  launchWith(clustersOf(2), VARIANT_OF(sum), 2, 64, counting(128), out, 2);
  return finishWith(element(out, 127), 64);
}
