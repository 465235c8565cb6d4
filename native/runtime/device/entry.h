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

/// For the first thread of a block that is chosen to watch, if its launch is.
CUSAN_OUT_OF_LINE Ticket ticketToWatch(Thread& thread, Traits traits) {
  if (blockInGrid() == 0) countAsSampled(thread, traits);
  // A record could not tell later blocks from the first ones.
  return blockInGrid() <= largest(kBlockBits) && watchesLaunch(thread, traits) ? kWatches : 0;
}

CUSAN_OUT_OF_LINE Ticket ticketToShadow(Thread& thread, Traits traits) {
  return joinBlock(thread, traits, gridOf(thread, traits));
}

CUSAN_OUT_OF_LINE Ticket askForTicket(Thread& thread, Traits traits) {
  return findLaunch(context(thread), traits, gridOf(thread, traits), Start::Entry, Asking::Only);
}

CUSAN_OUT_OF_LINE void begin(Thread& thread, Traits traits, Ticket ticket) {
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
  if (fromFirstLane(threadInBlock() % kWarpSize == 0 ? rarely<kKept>(askForTicket)(thread, traits) : 0) == 0)
    return false;
  countInBlock(false);
  return true;
}

/// For the whole block.
template <Kept kKept>
CUSAN_INLINE Ticket drawTicket(Thread& thread, Traits traits) {
  // A warp makes this load as one.
  const bool isShadowed = !isQuotaSpent(context(thread), traits) && getsShadow<kKept>(thread, traits);
  // The first block counts the launch in any case.
  const bool isLeftOut = context(thread).exactLaunches != 0 && !isLaunchChosen(context(thread));
  if (!isShadowed && isLeftOut && (blockX() | blockY() | blockZ()) != 0) return 0;
  if (!isShadowed && !watchesBlock(context(thread), gridId(), blockInGrid(), static_cast<uint32_t>(shape().blocks)))
    return 0;
  Ticket drawn = 0;
  if (threadInBlock() == 0)
    drawn = isShadowed ? rarely<kKept>(ticketToShadow)(thread, traits) : rarely<kKept>(ticketToWatch)(thread, traits);
  return shareInBlock(drawn);
}

}  // namespace cusan::device
