// Sample mode. A thread arms a watchpoint on what it accesses, and leaves it armed until it next synchronizes: until
// then nothing can order the access before another thread's. So whoever meets an armed watchpoint has found a race,
// whatever the kernel synchronizes with. Before it disarms, the thread waits a while for others to come by.
#pragma once

#include "runtime/device/messages.h"

namespace cusan::device {

/// Launches of up to this many blocks are watched whole, and with patience.
inline constexpr uint32_t kSmallGrid = 256;
/// A thread's later waits are short.
inline constexpr uint32_t kLongWaits = 16;
/// A larger grid's first blocks can wait a few times at no cost, while the rest of it runs.
inline constexpr uint32_t kFirstBlocks = 16;
inline constexpr uint32_t kWaitsOfFirstBlocks = 4;

CUSAN_INLINE bool isSampled(const Context& context, uint32_t launch, uint32_t what) {
  return (hash(uint64_t{launch + context.seed * 0x10001} << 32 | what) & context.rateMask) == 0;
}

/// The same in fewer instructions, for numbers that count up.
CUSAN_INLINE bool isChosen(const Context& context, uint32_t number) {
  const uint32_t spread = number * 0x9E3779B1;
  return uint64_t{spread} * (context.rateMask + 1) >> 32 == 0;
}

/// A large grid is watched at its ends, where guards go wrong, and in runs of neighbours, which share their borders.
/// Every thread asks, so it is short.
CUSAN_INLINE bool watchesBlock(const Context& context, uint32_t launch, uint32_t block, uint32_t blocks) {
  constexpr uint32_t kRun = 4;
  const bool isAtEnd = block - kFirstBlocks >= blocks - kFirstBlocks - 2;
  return isChosen(context, (block / kRun) + (launch * 0x2C9277B5) + context.seed) || isAtEnd || blocks <= kSmallGrid;
}

/// A thread watches its first accesses, each site's first execution, and after that a few runs of accesses.
CUSAN_INLINE bool wouldWatch(const Thread& thread, uint32_t site) {
  const Watcher& watcher = thread.watcher;
  const uint32_t count = watcher.accesses;
  return (watcher.executed >> site % 64 & 1) == 0 || count < (watcher.thorough ? 512 : 16) ||
         isSampled(context(thread), thread.id.launch, count / 16);
}

/// Counts the access.
CUSAN_INLINE bool watchesAccess(Thread& thread, uint32_t site) {
  const bool watches = wouldWatch(thread, site);
  thread.watcher.executed |= uint64_t{1} << site % 64;
  ++thread.watcher.accesses;
  return watches;
}

/// True if counting a plain access was all that it needed, as with most of a long loop's.
CUSAN_INLINE bool passesOver(Thread& thread, uint32_t site, bool writes) {
  if (!thread.id.watching || (writes && thread.watcher.heldCount > 0) || wouldWatch(thread, site)) return false;
  ++thread.watcher.accesses;
  return true;
}

/// The first four bytes of a granule, at most.
CUSAN_INLINE uint32_t valueAt(const void* pointer, uint32_t shift) {
  if (shift == 0) return *static_cast<const volatile uint8_t*>(pointer);
  if (shift == 1) return *static_cast<const volatile uint16_t*>(pointer);
  return *static_cast<const volatile uint32_t*>(pointer);
}

/// Every other block hurries to its end and waits there, so that one block's last accesses meet another's first.
CUSAN_INLINE uint32_t delayOf(const Thread& thread, bool exiting) {
  const Watcher& watcher = thread.watcher;
  const uint32_t delay = context(thread).delayNs;
  // Warps that wait alike would pass a warp barrier together, and never meet what the others held before it.
  const uint32_t turns = 1 + (thread.id.thread / kWarpSize + context(thread).seed) % 2;
  if (!watcher.thorough) {
    if (thread.id.block >= kFirstBlocks) return exiting ? delay / 16 : 0;
    return exiting ? delay / 2 : watcher.waits < kWaitsOfFirstBlocks ? turns * delay / 4 : 0;
  }
  if (exiting) return 2 * delay;
  if (watcher.waits >= kLongWaits) return delay / 32;
  return turns * ((thread.id.block + context(thread).seed) % 2 == 0 ? delay / 8 : delay);
}

CUSAN_OUT_OF_LINE void disarmAll(Thread& thread, bool exiting) {
  Watcher& watcher = thread.watcher;
  pause(delayOf(thread, exiting));
  ++watcher.waits;
  for (uint32_t i = 0; i < watcher.heldCount; ++i) {
    const Held held = watcher.held[i];
    if (held.unchanging != nullptr && valueAt(held.unchanging, shiftOf(thread.id, held.shared)) != held.value) {
      const auto address = reinterpret_cast<uintptr_t>(held.unchanging);
      reportRace(thread,
                 {load(held.slot), {}, held.shared ? address & largest(kSharedOffsetBits) : address, held.shared});
    }
    store(held.slot, {});
  }
  watcher.heldCount = 0;
}

/// A change that the thread makes itself is not of unknown origin.
CUSAN_INLINE void expectChange(Watcher& watcher, const void* start, uint64_t size) {
  for (uint32_t i = 0; i < watcher.heldCount; ++i) {
    const void*& watched = watcher.held[i].unchanging;
    if (reinterpret_cast<uintptr_t>(watched) - reinterpret_cast<uintptr_t>(start) < size) watched = nullptr;
  }
}

/// Holds some warps back, so that they find the others' watchpoints armed.
CUSAN_INLINE void stagger(Thread& thread, uint32_t site) {
  Watcher& watcher = thread.watcher;
  if (!watcher.thorough || watcher.waits >= kLongWaits) return;
  ++watcher.waits;
  if ((thread.id.block + thread.id.thread / kWarpSize + site + context(thread).seed) % 2 == 0)
    pause(context(thread).delayNs / 4);
}

/// Where a granule belongs among the watchpoints, and what tells it from the others there.
struct Key {
  uint32_t cell;
  uint32_t tag;
};

/// Neighbours get neighbouring cells, so that a warp's probes coalesce.
CUSAN_INLINE Key keyOf(Identity id, Place place, uint32_t bits) {
  const uint64_t granule = place.address >> shiftOf(id, place.shared);
  // Arrays that lie a whole table apart would otherwise collide element by element.
  const uint64_t window =
      place.shared ? uint64_t{place.owner} << (kSharedOffsetBits - bits) | granule >> bits : granule >> bits;
  const uint32_t first = hash(place.shared ? window ^ uint64_t{id.launch} << 32 : window) & ~7U;
  return {(first + static_cast<uint32_t>(granule)) & largest(bits), static_cast<uint32_t>(window)};
}

/// Checks the watchpoints on a granule, and arms one if there is room. Only its owner changes an armed slot.
CUSAN_INLINE void watch(Thread& thread, const Access& access, const void* pointer) {
  constexpr uint32_t kPlainWrite = kindOf(Strength::Plain, true);
  Watcher& watcher = thread.watcher;
  if (watcher.heldCount == kMostHeld) disarmAll(thread, false);
  const Place place = access.place;
  const Watches table = context(thread).watches;
  const Key key = keyOf(thread.id, place, table.bits);
  const Record mine = recordOf(thread.id, access, key.tag);
  Record* slot = table.records + size_t{(place.shared ? 1U << table.bits : 0) + key.cell} * kWatchesPerCell;
  // A flag orders what follows the thread that sees it, with no help from its writer. So it only trips watchpoints.
  const bool mayBeFlag = thread.id.traits.hasFlags != 0 && strengthOf(access.kind) != Strength::Plain &&
                         access.kind != kindOf(Strength::Volatile, false);
  if (mayBeFlag) stagger(thread, access.site);
  bool armed = mayBeFlag;
  for (const Record* end = slot + kWatchesPerCell; slot != end; ++slot) {
    const Record other = armed ? load(slot) : claim(thread, slot, mine);
    if (other.site == 0 && !armed) {
      const bool reads = access.kind == kindOf(Strength::Plain, false);
      const uint32_t value = reads ? valueAt(pointer, shiftOf(thread.id, place.shared)) : 0;
      watcher.held[watcher.heldCount++] = {slot, reads ? pointer : nullptr, value, place.shared};
      armed = true;
    }
    if (other.site == 0 || other.launch != mine.launch || stampOf(other) != stampOf(mine)) continue;
    if (distance(other, mine) != Distance::Thread) {
      if (conflict(other.kind, mine.kind, scopeBetween(other.block, mine.block))) {
        reportRace(thread, {mine, other, place.address, place.shared});
      }
    } else if (!armed) {
      if (access.kind == kPlainWrite) store(slot, mine);
      armed = access.kind == kPlainWrite || other.kind == kPlainWrite || other.kind == access.kind;
    }
  }
}

}  // namespace cusan::device
