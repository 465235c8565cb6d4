// From a pointer that a kernel is about to use, to the shadow or the watchpoints.
#pragma once

#include "runtime/device/entry.h"

namespace cusan::device {

CUSAN_INLINE Place placeInOwnBlock(const void* pointer) {
  return {reinterpret_cast<uintptr_t>(pointer) & largest(kSharedOffsetBits), true, blockInGrid()};
}

/// False for memory that no other thread can write.
CUSAN_INLINE bool locate(const void* pointer, Place& place) {
  place = {reinterpret_cast<uintptr_t>(pointer), false, 0};
  if (isShared(pointer)) {
    place = placeInOwnBlock(pointer);
    return true;
  }
  if (clusterSize() > 1 && isSharedInCluster(pointer)) {
    place = placeInOwnBlock(pointer);
    place.owner = blockOfRank(rankOf(pointer));
    return true;
  }
  return isGlobal(pointer);
}

CUSAN_OUT_OF_LINE void sample(Thread& thread, const void* pointer, Access whole, uint64_t size) {
  constexpr uint64_t kMostBytes = 64;
  if (isWrite(whole.kind)) expectChange(thread.watcher, pointer, size);
  if (!watchesAccess(thread, whole.site)) return;
  const uint32_t step = 1U << shiftOf(thread.id, whole.place.shared);
  // Of a long copy, the ends stand for the whole: there it overlaps its neighbours.
  const uint64_t end = size <= kMostBytes ? size : uint64_t{kMostHeld / 2} * step;
#pragma unroll 1
  for (uint64_t offset = 0; offset < size; offset += step) {
    if (offset == end) offset = size - end;
    Access part = whole;
    part.place.address += offset;
    watch(thread, part, static_cast<const char*>(pointer) + offset);
  }
}

CUSAN_INLINE void disarm(Thread& thread, bool exiting) {
  if (thread.watcher.heldCount > 0) disarmAll(thread, exiting);
}

template <bool kMayFollow>
CUSAN_OUT_OF_LINE void probe(Thread& thread, const void* pointer, uint64_t size, uint32_t site, uint32_t how,
                             uint32_t written) {
  Place place;
  if (!locate(pointer, place)) return;
  site += context(thread).siteBase;
  if (thread.id.shadowed) return access<kMayFollow>(thread, place, size, site, how, written);
  if ((how & kReleases) != 0) disarm(thread, false);
  // Without clocks, a volatile write may always be a flag.
  const bool isFlag = (how & kKindMask) == kindOf(Strength::Volatile, true) && thread.id.traits.hasFlags != 0;
  const uint32_t kind = isFlag ? kindOf(Strength::Flag, true) : how & kKindMask;
  sample(thread, pointer, {place, site, kind, valueHashOf(how, written), Queue::None}, size);
}

template <bool kShared, bool kWrites>
CUSAN_INLINE Access plainAccess(const Thread& thread, Identity id, const void* pointer, uint32_t site, uint32_t how,
                                uint32_t written) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return {{kShared ? address & largest(kSharedOffsetBits) : address, kShared, kShared ? id.block : 0},
          site + context(thread).siteBase,
          kindOf(Strength::Plain, kWrites),
          kWrites ? valueHashOf(how, written) : 0,
          Queue::None};
}

/// The same for a plain access of exactly one granule in a known space, as most are.
template <bool kMayFollow, bool kShared, bool kWrites>
CUSAN_INLINE void probePlain(Thread& thread, const void* pointer, uint64_t size, uint32_t site, uint32_t how,
                             uint32_t written) {
  const Brief brief = briefOf(thread);
  const Access access = plainAccess<kShared, kWrites>(thread, brief.id, pointer, site, how, written);
  if (hasBrief(thread)) {
    if (!kShared && !kWrites && isUnwritten(thread, brief.id.launch, access.place.address, size, how)) return;
    if (accessBriefly<kMayFollow, Kept::InThread>(thread, brief, access)) return;
  } else if (passesOver(thread, access.site, kWrites)) {
    return;
  }
  probe<kMayFollow>(thread, pointer, size, site, how, written);
}

/// A thread's state is in its brief for as long as that says `shadowed`.
CUSAN_INLINE void probeBeside(Thread& thread, const Brief& brief, const void* pointer, uint64_t size, uint32_t site,
                              uint32_t how, uint32_t written) {
  if (brief.id.shadowed) expand(brief, thread);
  seldom(probe<false>)(thread, pointer, size, site, how, written);
}

template <bool kShared, bool kWrites>
CUSAN_INLINE void probeBriefly(Thread& thread, const Brief& brief, const void* pointer, uint64_t size, uint32_t site,
                               uint32_t how, uint32_t written) {
  const Access access = plainAccess<kShared, kWrites>(thread, brief.id, pointer, site, how, written);
  if (__builtin_expect(brief.id.shadowed, 1)) {
    if (isUnwritten(thread, brief.id.launch, access.place.address, size, how)) return;
    if (__builtin_expect(accessBriefly<false, Kept::InBrief>(thread, brief, access), 1)) return;
  } else if (passesOver(thread, access.site, kWrites)) {
    return;
  }
  probeBeside(thread, brief, pointer, size, site, how, written);
}

template <bool kMayFollow>
CUSAN_INLINE void probeSync(Thread& thread, Sync sync, uint32_t first, uint32_t second) {
  thread.id.shadowed ? synchronize<kMayFollow>(thread, sync, first, second) : disarm(thread, sync == Sync::Exit);
}

}  // namespace cusan::device
