// Asynchronous copies between global and shared memory.
#pragma once

#include "sync.h"

template <typename T>
__device__ void copyAsync(T* shared, const T* global) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(sharedAddress(shared)), "l"(global), "n"(sizeof(T))
               : "memory");
}

__device__ inline void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
__device__ inline void waitForAllCopies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

/// Waits for all but the newest `kPending` groups.
template <int kPending>
__device__ void waitForCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

/// Stands between a thread's stores and a bulk copy or a matrix instruction that reads them.
__device__ inline void fenceProxy() { asm volatile("fence.proxy.async;" ::: "memory"); }

__device__ inline void bulkLoad(void* shared, const void* global, int bytes, Barrier& landed) {
  landed.arriveExpecting(bytes);
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :
               : "r"(sharedAddress(shared)), "l"(global), "r"(bytes), "r"(sharedAddress(&landed))
               : "memory");
}

__device__ inline void commitStores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

__device__ inline void bulkStore(void* global, const void* shared, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               :
               : "l"(global), "r"(sharedAddress(shared)), "r"(bytes)
               : "memory");
  commitStores();
}

/// After this, the thread's bulk stores have read their sources. They may not have written their targets.
__device__ inline void waitForStoreSources() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
__device__ inline void waitForStores() { asm volatile("cp.async.bulk.wait_group 0;" ::: "memory"); }
