// Programmatic dependent launch. The host has the primary end first, so its records are all in the shadow. What the
// dependent kernel accesses before it has waited is held against them, and against those of the primary's own primary
// if every block triggered this launch before it had waited itself.
#pragma once

#include "runtime/device/launches.h"
#include "runtime/device/log.h"
#include "runtime/device/pages.h"

namespace cusan::device {

CUSAN_OUT_OF_LINE void waitForPrimary(Thread& thread) {
  if (!thread.id.beforeWait) return;
  thread.id.beforeWait = false;
  findObject(thread, keyOf(Listed::Waited, clusterOf(thread.id.block)), IfAbsent::Create);
}

/// After a barrier: one thread may wait for all.
CUSAN_INLINE void learnOfWait(Thread& thread) {
  if (!thread.id.beforeWait) return;
  if (findObject(thread, keyOf(Listed::Waited, clusterOf(thread.id.block)), IfAbsent::Nothing) != 0)
    thread.id.beforeWait = false;
}

CUSAN_OUT_OF_LINE void triggerDependents(Thread& thread) {
  const Link block =
      thread.id.beforeWait ? findObject(thread, keyOf(Listed::Triggered, thread.id.block), IfAbsent::Create) : 0;
  if (block == 0 || exchange(&objectAt(thread, block).latest, 1) != 0) return;
  add(&infoOf(context(thread), thread.id.launch).lateBlocks, ~0U);
}

CUSAN_INLINE void reportBeforeWait(const Thread& thread, const Conflict& conflict, const LaunchInfo& primary) {
  Message message = messageOf(thread, conflict, Cause::BeforeWait);
  message.peerExtents = primary.extents;
  message.peerModule = primary.module;
  message.peerKernel = primary.traits.site;
  const uint64_t pc = pairPc(context(thread), conflict.mine.site, conflict.peer.site, false);
  sendOnce(thread, pc ^ (uint64_t{primary.module} + 1) << 54, message);
}

/// True if the access observes a flag of the primary's, which is another way to wait for it.
CUSAN_INLINE bool holdAgainst(const Thread& thread, const LaunchInfo& primary, Access access, uint64_t size,
                              bool observes) {
  const uint32_t shift = primary.traits.globalShift;
  const uint64_t start = access.place.address;
  const Record mine = recordOf(thread.id, access, 0);
#pragma unroll 1
  for (uint64_t granule = start >> shift; granule << shift < start + size; ++granule) {
#pragma unroll 1
    for (uint32_t ofClass = 0; ofClass < (primary.traits.hasAtomics != 0 ? kClasses : 1); ++ofClass) {
      const uint64_t entry = entryOf(primary.number, static_cast<Class>(ofClass), granule);
      const uint32_t page = findPage(thread, entry, false);
#pragma unroll 1
      for (uint32_t plane = 0; page != kNoPage && plane < kPlanes; ++plane) {
        const Record other = load(cellIn(context(thread).shadow, page, granule).in(plane));
        if (other.launch != primary.number) continue;
        if (observes && isWrite(other.kind) && strengthOf(other.kind) != Strength::Plain) return true;
        if (!conflict(access.kind, other.kind, Scope::Device)) continue;
        reportBeforeWait(thread, {mine, other, granule << shift < start ? start : granule << shift, false}, primary);
      }
    }
  }
  return false;
}

CUSAN_OUT_OF_LINE bool holdAgainstPrimary(const Thread& thread, Access access, uint64_t size, bool observes) {
  constexpr uint32_t kMostLaunches = 4;
  uint32_t number = thread.primary;
#pragma unroll 1
  for (uint32_t launches = 0; number != 0 && launches < kMostLaunches; ++launches) {
    const LaunchInfo primary = loadAll(&infoOf(context(thread), number));
    if (primary.number != number) break;
    if (holdAgainst(thread, primary, access, size, observes)) return true;
    number = primary.lateBlocks == 0 ? primary.primary : 0;
  }
  return false;
}

}  // namespace cusan::device
