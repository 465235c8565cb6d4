// Clusters of blocks, without the weight of cooperative groups.
#pragma once

#include "sync.h"

__device__ inline void clusterArrive() { asm volatile("barrier.cluster.arrive.aligned;" ::: "memory"); }
__device__ inline void clusterWait() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

__device__ inline void clusterSync() {
  clusterArrive();
  clusterWait();
}

/// The same shared variable in the cluster's block of this rank.
template <typename T>
__device__ T* inBlock(T* variable, int rank) {
  return static_cast<T*>(__cluster_map_shared_rank(variable, rank));
}

/// In a cluster of two, the rank of the other block.
__device__ inline int partner() { return blockId() % 2 ^ 1; }

inline cudaLaunchAttribute clustersOf(unsigned blocks) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {blocks, 1, 1};
  return attribute;
}
