// What a probed module is linked with: the pass's probes, and two that stand in for the stream detector's patches.
// Those would also be put on the probes' own accesses, and make a watched launch twenty times as slow.
#include "runtime/device/probes.cu"  // NOLINT(bugprone-suspicious-include): it is these probes' other half.
#include "runtime/observer/notes.h"

using cusan::observer::Table;

extern "C" {

/// Null unless the observer may be watching one of the module's launches. See `kTableVariable`.
__constant__ Table* __cusan_table;

/// For the whole block: the launch's row of the table, or null if it is not watched.
__device__ __noinline__ uint8_t* __cusan_note_start() {
  using namespace cusan::observer;
  if (__cusan_table == nullptr) return nullptr;
  // The tags are in the host's memory.
  const bool leads = threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0;
  if (__syncthreads_or(leads && tagOfOwnGrid(*__cusan_table) < kUnwatchedGrid) == 0) return nullptr;
  const uint16_t tag = tagOfOwnGrid(*__cusan_table);
  return tag < kUnwatchedGrid ? __cusan_table->flags[tag] : nullptr;
}

/// The site stands in for the instruction's address.
__device__ __noinline__ void __cusan_note(uint8_t* row, const void* pointer, uint32_t size, uint32_t site,
                                          uint32_t use) {
  if (!__isGlobal(pointer)) return;
  cusan::observer::note(row, site, reinterpret_cast<uint64_t>(pointer), size, static_cast<cusan::observer::Use>(use));
}
}
