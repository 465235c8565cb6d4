// The rarer forms of the bulk copy.
#pragma once

#include "copies.h"

/// To the same place in each of the cluster's blocks whose bit is set. Each must expect the bytes itself.
__device__ inline void bulkMulticast(void* shared, const void* global, int bytes, Barrier& landed, uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;"
      :
      : "r"(sharedAddress(shared)), "l"(global), "r"(bytes), "r"(sharedAddress(&landed)), "h"(blocks)
      : "memory");
}

__device__ inline void bulkAdd(int* global, const int* shared, int bytes) {
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], %2;"
               :
               : "l"(global), "r"(sharedAddress(shared)), "r"(bytes)
               : "memory");
  commitStores();
}
