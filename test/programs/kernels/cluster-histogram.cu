// A histogram is spread over a cluster's shared memory, and each block reads its part while the others still add to it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2 -D_CG_CLUSTER_INTRINSICS_AVAILABLE
// ONLY: gpu
#include <cooperative_groups.h>

#include "cluster.h"

constexpr int kBins = 64;

template <bool kFixed>
__global__ void count(const int* keys, int* counts) {
  __shared__ int bins[kBins];
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  bins[localId()] = 0;
  cluster.sync();
  const int key = keys[globalId()];
  atomicAdd(cluster.map_shared_rank(bins, key / kBins) + key % kBins, 1);  // RACE
  kFixed ? cluster.sync() : __syncthreads();
  atomicAdd(&counts[cluster.block_rank() * kBins + localId()], bins[localId()]);  // RACE
  cluster.sync();
}

int main() {
  int* counts = filled(4 * kBins, 0);
  launchWith(clustersOf(4), VARIANT_OF(count), 8, kBins,
             deviceArray(8 * kBins, [](int i) { return i * 5 % (4 * kBins); }), counts);
  return finishWith(element(counts, 77), 2);
}
