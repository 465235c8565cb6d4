// Gives each launch a number of its own, which is all that separates its shadow from what earlier ones left. The
// hardware's grid id cannot serve: a graph keeps it from one run to the next. A grid barrier starts a new launch too.
#pragma once

#include "runtime/device/machine.h"

namespace cusan::device {

inline constexpr unsigned kNumberBits = 26;

/// A launch whose blocks are still starting.
struct OpenLaunch {
  uint64_t number : kNumberBits;
  uint64_t owner : 12;
  /// The blocks that have yet to join. At zero the entry is free.
  int64_t awaited : kBlockBits + 2;
};

/// Records hold only the low bits of a launch's number. Each launch empties a slice of the shadow, so that no record
/// lives until they come round again.
CUSAN_INLINE void sweepShadow(uint32_t number) {
  constexpr unsigned kSliceBits = kLaunchBits - 1;
  const Table table = context().shadow;
  const uint64_t records = recordsIn(table.bits, kShadowPerCell);
  const uint64_t slice = number & largest(kSliceBits);
  for (uint64_t i = records * slice >> kSliceBits; i < records * (slice + 1) >> kSliceBits; ++i) {
    store(table.records + i, {});
  }
}

CUSAN_INLINE uint32_t drawNumber() {
  uint32_t number = 0;
  while (number == 0) number = (add(&context().state->launches, 1) + 1) & largest(kNumberBits);
  sweepShadow(number);
  return number;
}

CUSAN_INLINE OpenLaunch launchIn(uint64_t entry) { return __builtin_bit_cast(OpenLaunch, entry); }

/// The number of the owner's open launch, which then awaits one block less. 0 if it has none.
CUSAN_INLINE uint32_t tryToJoin(OpenLaunches& open, uint32_t owner) {
  constexpr uint64_t kOneBlock = uint64_t{1} << (64 - kBlockBits - 2);
#pragma nounroll
  for (uint64_t& entry : open.entries) {
    const OpenLaunch launch = launchIn(load(&entry));
    if (launch.owner != owner || launch.awaited <= 0) continue;
    // It cannot have closed meanwhile, as it awaits this block.
    add(&entry, -kOneBlock);
    return launch.number;
  }
  return 0;
}

/// A device runs at most 128 kernels at once, so one of the entries is free.
CUSAN_INLINE uint32_t openLaunch(OpenLaunches& open, uint32_t owner, uint32_t blocks) {
  const OpenLaunch opened{drawNumber(), owner, blocks - 1};
#pragma nounroll
  for (uint64_t& entry : open.entries) {
    const uint64_t seen = load(&entry);
    if (launchIn(seen).awaited > 0) continue;
    compareAndSwap(&entry, seen, __builtin_bit_cast(uint64_t, opened));
    break;
  }
  return opened.number;
}

/// Called once by each of the `blocks` that share `grid`, and gives them all one number.
CUSAN_INLINE uint32_t joinLaunch(uint32_t grid, uint32_t blocks) {
  if (blocks == 1) return drawNumber();
  auto& table = context().state->openLaunches;
  OpenLaunches& open = table[grid % table.size()];
  const uint32_t owner = grid / table.size() & largest(12);
  // Whoever holds the lock is running and waits for nothing, so this ends.
  do {
    if (const uint32_t number = tryToJoin(open, owner)) return number;
  } while (load(&open.lock) != 0 || compareAndSwap(&open.lock, 0, 1) != 0);
  fence();
  uint32_t number = tryToJoin(open, owner);
  if (number == 0) number = openLaunch(open, owner, blocks);
  fence();
  compareAndSwap(&open.lock, 1, 0);
  return number;
}

}  // namespace cusan::device
