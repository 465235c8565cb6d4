// How a block of a probed kernel learns whether it has the shadow, watches, or runs the plain code.
#pragma once

#include "runtime/device/events.h"
#include "runtime/device/gpu.h"
#include "runtime/device/watchpoints.h"

namespace cusan::device {

CUSAN_INLINE uint32_t gridOf(const Thread& thread, Traits traits) {
  return gridId() + hash(context(thread).module << kSiteBits | traits.site);
}

/// Gives the whole block what its first thread drew. The kernel may need all the shared memory there is, so barriers
/// carry it: each counts as many lanes of the first warp as a digit says, and all of them after the last.
CUSAN_INLINE Ticket shareInBlock(Ticket drawn) {
  drawn = fromFirstLane(drawn);
  if (threadsInBlock() <= kWarpSize) return drawn;
  Ticket ticket = 0;
#pragma unroll 1
  for (Ticket weight = 1;; weight *= kWarpSize, drawn /= kWarpSize) {
    const uint32_t digit = countInBlock(threadInBlock() < (drawn != 0 ? drawn % kWarpSize : kWarpSize));
    if (digit == kWarpSize) return ticket;
    ticket += digit * weight;
  }
}

/// In `auto` mode. Every thread asks, so it is short.
CUSAN_INLINE bool isLaunchChosen(const Context& context) { return isChosen(context, gridId() + context.seed); }

/// In `sample` mode a kernel's first launches are all watched, and after them a few.
CUSAN_INLINE bool watchesLaunch(const Thread& thread, Traits traits) {
  constexpr uint32_t kFirstLaunches = 64;
  if (context(thread).exactLaunches != 0) return isLaunchChosen(context(thread));
  const Tally* tally = tallyOf(context(thread), traits);
  const uint32_t launches = tally != nullptr ? load(&tally->sampled) : 0;
  return launches <= kFirstLaunches || isSampled(context(thread), traits.site, launches);
}

/// In place of a ticket, for a block that watches.
inline constexpr Ticket kWatches = 1;

/// Traits for a call. As a structure they would go through the stack, whose address every thread would then make.
enum class PackedTraits : uint32_t {};  // NOLINT(performance-enum-size): it has all their bits.
CUSAN_INLINE PackedTraits pack(Traits traits) { return __builtin_bit_cast(PackedTraits, traits); }
CUSAN_INLINE Traits unpack(PackedTraits packed) { return __builtin_bit_cast(Traits, packed); }

CUSAN_OUT_OF_LINE void countLaunch(Thread& thread, PackedTraits packed) { countAsSampled(thread, unpack(packed)); }

/// For the first thread of a block that is chosen to watch, if its launch is.
CUSAN_OUT_OF_LINE Ticket ticketToWatch(Thread& thread, PackedTraits packed) {
  const Traits traits = unpack(packed);
  if (blockInGrid() == 0) countLaunch(thread, packed);
  // A record could not tell later blocks from the first ones.
  return blockInGrid() <= largest(kBlockBits) && watchesLaunch(thread, traits) ? kWatches : 0;
}

CUSAN_OUT_OF_LINE Ticket ticketToShadow(Thread& thread, PackedTraits packed) {
  const Traits traits = unpack(packed);
  return joinBlock(thread, traits, gridOf(thread, traits));
}

CUSAN_OUT_OF_LINE Ticket askForTicket(Thread& thread, PackedTraits packed) {
  const Traits traits = unpack(packed);
  return findLaunch(context(thread), traits, gridOf(thread, traits), Start::Entry, Asking::Only);
}

CUSAN_OUT_OF_LINE void begin(Thread& thread, PackedTraits packed, Ticket ticket) {
  const Traits traits = unpack(packed);
  beginThread(thread, traits, ticket == kWatches ? 0 : ticket);
  if (ticket != kWatches) return;
  thread.id.launch = gridOf(thread, traits) & largest(kLaunchBits);
  thread.id.watching = true;
  Watcher& watcher = thread.watcher;
  watcher.heldCount = watcher.accesses = watcher.waits = 0;
  watcher.executed = 0;
  watcher.thorough = shape().blocks <= kSmallGrid;
}

/// Each warp finds out by itself, so that a launch without the shadow waits at no barrier. They all agree, as a launch
/// stays open until its last block has passed the barrier here.
template <Kept kKept>
CUSAN_INLINE bool getsShadow(Thread& thread, Traits traits) {
  const Context& shared = context(thread);
  if (!fitsShadow(shared)) return false;
  if (shared.exactLaunches == 0) return true;
  // A warp makes this load as one.
  if (uint32_t tally = 0; isQuotaSpent(shared, traits.site, tally)) return false;
  if (fromFirstLane(threadInBlock() % kWarpSize == 0 ? rarely<kKept>(askForTicket)(thread, pack(traits)) : 0) == 0)
    return false;
  countInBlock(false);
  return true;
}

CUSAN_INLINE bool isBlockChosen(const Context& context) {
  return watchesBlock(context, gridId(), blockInGrid(), static_cast<uint32_t>(shape().blocks));
}

CUSAN_INLINE bool isFirstOfGrid() { return (blockX() | blockY() | blockZ()) == 0 && threadInBlock() == 0; }

/// False if the warp has no need to draw a ticket. It is all that most blocks run, so it calls nothing. The warps of a
/// block may differ in it, but only where `drawTicket` gives 0 and waits at no barrier.
CUSAN_INLINE bool mayDrawTicket(const Context& context, uint32_t site) {
  if (context.exactLaunches == 0)
    return context.state != nullptr && (context.shadow.pages != 0 || isBlockChosen(context));
  uint32_t tally = 0;
  const bool isSpent = isQuotaSpent(context, site, tally);
  const bool isChosen = isLaunchChosen(context);
  // Each instruction up to here adds about a hundredth to a short kernel's time, so the usual case has one branch.
  if (__builtin_expect(isSpent && !isChosen && blockX() != 0, 1)) return false;
  if (!isSpent) return true;
  if (isChosen) return isBlockChosen(context);
  if (isFirstOfGrid()) addSampledLaunch(context.state->tallies[tally]);
  return false;
}

/// For the whole block.
template <Kept kKept>
CUSAN_INLINE Ticket drawTicket(Thread& thread, Traits traits) {
  const bool isShadowed = getsShadow<kKept>(thread, traits);
  if (!isShadowed && context(thread).exactLaunches != 0 && !isLaunchChosen(context(thread))) {
    if (isFirstOfGrid()) rarely<kKept>(countLaunch)(thread, pack(traits));
    return 0;
  }
  if (!isShadowed && !isBlockChosen(context(thread))) return 0;
  Ticket drawn = 0;
  if (threadInBlock() == 0)
    drawn = isShadowed ? rarely<kKept>(ticketToShadow)(thread, pack(traits))
                       : rarely<kKept>(ticketToWatch)(thread, pack(traits));
  return shareInBlock(drawn);
}

}  // namespace cusan::device
