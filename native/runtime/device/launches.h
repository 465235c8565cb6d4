// Decides whether a launch gets the shadow, and gives it a number of its own, which is all that separates its records
// from what earlier ones left. The hardware's grid id cannot serve: a graph keeps it from one run to the next. A grid
// barrier starts a new launch too.
#pragma once

#include "runtime/device/machine.h"

namespace cusan::device {

/// A launch whose blocks are still starting.
struct OpenLaunch {
  uint64_t number : kLaunchBits;
  uint64_t isDependent : 1;
  uint64_t owner : 11;
  /// The counters of `State::joined` that are not full yet. At zero the entry is free.
  int64_t awaited : kBlockBits + 2;
};

/// What a block learns as it joins: its launch's number, and these bits below that. 0 if the launch has no shadow.
using Ticket = uint32_t;
inline constexpr Ticket kDependent = 1;
inline constexpr Ticket kBerthed = 2;
inline constexpr unsigned kTicketShift = 2;

CUSAN_INLINE Ticket ticketOf(OpenLaunch launch) {
  return static_cast<Ticket>(launch.number) << kTicketShift | static_cast<Ticket>(launch.isDependent);
}

CUSAN_INLINE OpenLaunch launchIn(uint64_t entry) { return __builtin_bit_cast(OpenLaunch, entry); }

CUSAN_INLINE LaunchInfo& infoOf(const Context& context, uint32_t number) {
  return context.state->launchInfos[number % context.state->launchInfos.size()];
}

/// The entry with this key in a table that only grows. Null if it is full.
template <typename Table>
CUSAN_INLINE auto* entryIn(Table& table, uint64_t key) {
  constexpr uint32_t kMostTries = 16;
  decltype(table.data()) found = nullptr;
#pragma unroll 1
  for (uint32_t tries = 0; tries < kMostTries && found == nullptr; ++tries) {
    auto& entry = table[(hash(key) + tries) % table.size()];
    uint64_t held = loadCached(&entry.key);
    if (held == 0) held = compareAndSwap(&entry.key, 0, key);
    if (held == 0 || held == key) found = &entry;
  }
  return found;
}

CUSAN_INLINE Tally* tallyOf(const Context& context, Traits traits) {
  return entryIn(context.state->tallies, kernelKey(context.module, traits.site));
}

/// Names a kernel in one shape, in few instructions.
CUSAN_INLINE uint32_t keyOfQuota(const Context& context, uint32_t site) {
  const Shape now = shape();
  const uint32_t kernel = (context.module * 0x2C9277B5) + (site * 0x27D4EB2F) + (now.dynamicSharedBytes * 0x7FEB352D);
  const uint32_t grid = (now.extents.grid[0] * 0x85EBCA6B) + (now.extents.grid[1] * 0x9E3779B1);
  const uint32_t block = (now.extents.block[0] * 0xC2B2AE35) + (now.extents.block[1] * 0x165667B1);
  return kernel + grid + block + (now.depths[0] * 0x846CA68B) + (now.depths[1] * 0x68E31DA5);
}

/// Null where every launch gets the shadow.
CUSAN_INLINE Quota* quotaOf(const Context& context, Traits traits) {
  if (context.exactLaunches == 0) return nullptr;
  return entryIn(context.state->quotas, uint64_t{1} << 32 | keyOfQuota(context, traits.site));
}

CUSAN_INLINE uint64_t* markOfSpent(const Context& context, uint32_t key) {
  return &context.state->spentQuotas[key >> 16];
}

CUSAN_INLINE void markAsSpent(const Context& context, Traits traits) {
  const Tally* tally = tallyOf(context, traits);
  if (tally == nullptr) return;
  const SpentQuota mark{keyOfQuota(context, traits.site), static_cast<uint32_t>(tally - context.state->tallies.data())};
  store(markOfSpent(context, mark.key), __builtin_bit_cast(uint64_t, mark));
}

/// True only if all the quota's launches have started, which then never changes, and `tally` is then the index of the
/// kernel's. Every thread of every later launch asks, so this is one look at the cache, and may be false for a while
/// longer.
CUSAN_INLINE bool isQuotaSpent(const Context& context, uint32_t site, uint32_t& tally) {
  const uint32_t key = keyOfQuota(context, site);
  const auto mark = __builtin_bit_cast(SpentQuota, loadCached(markOfSpent(context, key)));
  tally = mark.tally;
  return mark.key == key;
}

CUSAN_INLINE void addSampledLaunch(Tally& tally) {
  add(&tally.sampled, 1);
  store(&tally.last, 0U);
}

/// Each launch empties a slice of the shadow, so that no record lives until launch numbers come round again.
CUSAN_INLINE void sweepShadow(const Shadow& shadow, uint32_t number) {
  constexpr unsigned kSliceBits = kLaunchBits - 1;
  const uint64_t records = uint64_t{shadow.pages} * kPlanes << kPageBits;
  const uint64_t slice = number & largest(kSliceBits);
#pragma unroll 1
  for (uint64_t i = records * slice >> kSliceBits; i < records * (slice + 1) >> kSliceBits; ++i) {
    const auto age = (number - static_cast<uint32_t>(load(shadow.records + i).launch)) & largest(kLaunchBits);
    if (age > largest(kSliceBits - 1) && age < largest(kLaunchBits) - largest(kSliceBits - 1))
      store(shadow.records + i, {});
  }
}

/// The last launch of the kernel that this one depends on, or 0.
CUSAN_INLINE uint32_t primaryOf(const Context& context, Traits traits) {
  const uint64_t key = kernelKey(context.module, traits.site);
  const Dependency& dependency = context.state->dependencies[dependencyIndex(key)];
  const Tally* tally =
      load(&dependency.secondary) == key ? entryIn(context.state->tallies, load(&dependency.primary)) : nullptr;
  return tally != nullptr ? load(&tally->last) : 0;
}

/// The latest launches may still be running. They keep their pages, as far as those are a sixteenth of the shadow, and
/// so do the two that a dependent launch looks back at.
CUSAN_INLINE uint32_t launchesToSpare(const Context& context, uint32_t number, uint32_t pagesTaken, uint32_t primary) {
  constexpr uint32_t kMostAtOnce = 256;
  uint32_t spared = kMostAtOnce;
#pragma unroll 1
  for (; spared != 0; spared /= 2) {
    const uint32_t before = number > spared ? load(&infoOf(context, number - spared).pagesBefore) : 0;
    if (pagesTaken - before <= context.shadow.pages / 16) break;
  }
  if (primary == 0) return spared;
  const LaunchInfo& info = infoOf(context, primary);
  const uint32_t earlier = load(&info.lateBlocks) == 0 ? load(&info.primary) : 0;
  const uint32_t back = (number - (earlier != 0 ? earlier : primary)) & largest(kLaunchBits);
  return back > spared && back <= kMostAtOnce ? back : spared;
}

/// A launch starts at a kernel's entry, or after a grid barrier.
enum class Start : uint8_t { Entry, GridBarrier };

CUSAN_INLINE OpenLaunch drawNumber(const Context& context, Traits traits, Start start) {
  uint32_t number = 0;
  while (number == 0) number = (add(&context.state->launches, 1) + 1) & largest(kLaunchBits);
  sweepShadow(context.shadow, number);
  const uint32_t primary = start == Start::Entry ? primaryOf(context, traits) : 0;
  const uint32_t pagesTaken = load(&context.state->pagesTaken);
  storeAll(&infoOf(context, number),
           {load(&context.state->logged), number, primary, shape().extents, context.module, traits,
            static_cast<uint32_t>(shape().blocks), pagesTaken, launchesToSpare(context, number, pagesTaken, primary)});
  if (Tally* tally = tallyOf(context, traits)) {
    if (start == Start::Entry) add(&tally->exact, 1);
    store(&tally->last, number);
  }
  fence();
  OpenLaunch launch{};
  launch.number = number;
  launch.isDependent = primary != 0 ? 1 : 0;
  return launch;
}

inline constexpr uint64_t kOneStarting = uint64_t{1} << 32;

/// Takes one of the quota's launches, if any is left.
CUSAN_INLINE bool takeFrom(const Context& context, Quota* quota) {
  if (quota == nullptr) return true;
  for (uint64_t seen = load(&quota->launches); static_cast<uint32_t>(seen) < context.exactLaunches;) {
    const uint64_t found = compareAndSwap(&quota->launches, seen, seen + 1 + kOneStarting);
    if (found == seen) return true;
    seen = found;
  }
  return false;
}

/// A block may ask for its launch's ticket any number of times before it joins.
enum class Asking : uint8_t { Only, ToJoin };

/// The entry cannot have closed meanwhile, as it awaits this block.
CUSAN_INLINE void join(State& state, uint64_t& entry, Quota* quota) {
  constexpr uint64_t kOneCounter = uint64_t{1} << (64 - kBlockBits - 2);
  const uint32_t share = blockInGrid() % kJoinCounters;
  uint32_t* joined =
      &state.joined[share][(reinterpret_cast<uintptr_t>(&entry) - reinterpret_cast<uintptr_t>(&state.openLaunches)) /
                           sizeof(entry)];
  if (add(joined, 1) != (static_cast<uint32_t>(shape().blocks) - 1 - share) / kJoinCounters) return;
  store(joined, 0U);
  fence();
  if (launchIn(add(&entry, -kOneCounter)).awaited == 1 && quota != nullptr) add(&quota->launches, -kOneStarting);
}

/// The entry of the owner's open launch, or null.
CUSAN_INLINE uint64_t* findOpen(OpenLaunches& open, uint32_t owner, Ticket& ticket) {
#pragma unroll 1
  for (uint64_t& entry : open.entries) {
    const OpenLaunch launch = launchIn(load(&entry));
    if (launch.owner != owner || launch.awaited <= 0) continue;
    ticket = ticketOf(launch);
    return &entry;
  }
  return nullptr;
}

/// A device runs at most 128 kernels at once, so one of the entries is free.
CUSAN_INLINE void leaveOpen(OpenLaunches& open, OpenLaunch launch) {
#pragma unroll 1
  for (uint64_t& entry : open.entries) {
    if (launchIn(load(&entry)).awaited > 0) continue;
    return store(&entry, __builtin_bit_cast(uint64_t, launch));
  }
}

/// Gives one ticket to all the blocks that share `grid`. Each of them joins once, unless it is 0.
CUSAN_INLINE Ticket findLaunch(const Context& context, Traits traits, uint32_t grid, Start start, Asking asking) {
  Quota* quota = start == Start::Entry ? quotaOf(context, traits) : nullptr;
  auto& table = context.state->openLaunches;
  OpenLaunches& open = table[grid % table.size()];
  const uint32_t owner = grid / table.size() & largest(11);
  Ticket ticket = 0;
  uint64_t* entry = nullptr;
  // Whoever holds the lock is running and waits for nothing, so this ends.
  while ((entry = findOpen(open, owner, ticket)) == nullptr) {
    if (quota != nullptr && load(&quota->launches) == context.exactLaunches) {
      markAsSpent(context, traits);
      return 0;
    }
    if (load(&open.lock) != 0 || compareAndSwap(&open.lock, 0, 1) != 0) continue;
    fence();
    const bool isOpen = findOpen(open, owner, ticket) != nullptr;
    const bool opens = !isOpen && takeFrom(context, quota);
    if (opens) {
      OpenLaunch launch = drawNumber(context, traits, start);
      launch.owner = owner;
      launch.awaited = shape().blocks < kJoinCounters ? static_cast<int64_t>(shape().blocks) : kJoinCounters;
      leaveOpen(open, launch);
    }
    fence();
    store(&open.lock, uint64_t{0});
    if (!isOpen && !opens) return 0;
  }
  if (asking == Asking::ToJoin) join(*context.state, *entry, quota);
  return ticket;
}

}  // namespace cusan::device
