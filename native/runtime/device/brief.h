// The short way for a plain access to one granule of global or the block's own shared memory, as most are. Stores to
// a thread's state cost as much as those to the shadow, so a simple kernel keeps just this much of it, in registers.
#pragma once

#include "runtime/device/shadow.h"

namespace cusan::device {

/// All of a thread's state while its warp has only met as a whole, and nothing else is unusual.
struct Brief {
  Identity id;
  Ticks ticks;
  Ticks floors;
  Record* sharedCells;
};
static_assert(sizeof(Brief) <= kBriefBytes);

CUSAN_INLINE bool hasBrief(const Thread& thread) {
  return !thread.id.watching && !thread.id.beforeWait && (thread.clocks[0].heard | thread.clocks[1].heard) == 0;
}

CUSAN_INLINE Brief briefOf(const Thread& thread) {
  return {thread.id, ticksOf(thread), {thread.clocks[0].floor, thread.clocks[1].floor}, thread.sharedCells};
}

CUSAN_INLINE void expand(const Brief& brief, Thread& thread) {
  thread.id = brief.id;
  restart(thread.clocks[0], brief.ticks[0]);
  restart(thread.clocks[1], brief.ticks[1]);
  thread.sharedCells = brief.sharedCells;
  thread.observedWord = thread.takenWord = thread.primary = 0;
}

enum class Kept : uint8_t { InThread, InBrief };

/// How to call what is rare, so that a brief stays in registers.
template <Kept kKept, typename Function>
CUSAN_INLINE Function* rarely(Function* function) {
  if constexpr (kKept == Kept::InBrief) return seldom(function);
  return function;
}

/// False if it has done nothing, and the access has to go the long way. It calls others only as its last step.
template <bool kMayFollow, Kept kKept>
CUSAN_INLINE bool accessBriefly(Thread& thread, const Brief& brief, const Access& access) {
  const Identity id = brief.id;
  Cell cell{};
  if (access.place.shared) {
    if (brief.sharedCells == nullptr) return false;
    const uint32_t granule = static_cast<uint32_t>(access.place.address) >> id.traits.sharedShift;
    // An address that lies outside the block's cells is about to end the kernel.
    cell = {brief.sharedCells + (granule % kPlaneSize)};
  } else {
    const Shadow& pages = context(thread).shadow;
    const uint64_t granule = granuleOf(id, access.place);
    const uint32_t page = knownPage(pages, entryOf(id.launch, Class::Plain, granule));
    if (page == kNoPage || takesAhead(granule)) return false;
    cell = cellIn(pages, page, granule);
  }
  const uint32_t stamp = stampOf(id.epoch, brief.ticks[isWrite(access.kind) ? 1 : 0]);
  const Visit<kMayFollow, true> visit(thread, id, brief.floors, access, stamp);
  Words write;
  if (!visit.enter(cell, write)) return true;
  if (kKept == Kept::InBrief) expand(brief, thread);
  examine(rarely<kKept>(examineWords<kMayFollow>), thread, access.place, visit.mine(), write);
  return true;
}

/// False if it has done nothing, and the thread's state no longer fits a brief.
CUSAN_INLINE bool synchronizeBriefly(const Thread& thread, Brief& brief, Sync sync, uint32_t lanes) {
  if (sync == Sync::BlockBarrier) {
    if (brief.id.epoch < largest(kEpochBits)) ++brief.id.epoch;
    brief.ticks = {};
  } else if (sync == Sync::WarpExchange || sync == Sync::WarpBarrier) {
    if (lanes != ~0U) return false;
    brief.ticks[0] = static_cast<uint16_t>(tickAfter(maxInWarp(lanes, brief.ticks[0])));
    if (sync == Sync::WarpBarrier) brief.ticks[1] = static_cast<uint16_t>(tickAfter(maxInWarp(lanes, brief.ticks[1])));
  } else if (sync == Sync::Exit) {
    leaveBerth(thread, brief.id);
  }
  brief.floors = brief.ticks;
  return true;
}

}  // namespace cusan::device
