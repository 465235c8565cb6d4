// Where a granule's records are. A launch takes a page of the shadow for each stretch of memory that it touches, from
// those of earlier launches, so that two of its granules never share a cell.
#pragma once

#include "runtime/device/messages.h"

namespace cusan::device {

/// Each has pages of its own. The planes of `Plain` are the last write and two reads. The others use the last two.
enum class Class : uint8_t { Plain, AtomicWrites, AtomicReads };
inline constexpr uint32_t kClasses = 3;
inline constexpr uint32_t kPlaneSize = 1 << kPageBits;

constexpr Class classOf(uint32_t kind) {
  if (!isAtomic(kind)) return Class::Plain;
  return isWrite(kind) ? Class::AtomicWrites : Class::AtomicReads;
}

/// The system's own shared memory, which lies before the block's.
inline constexpr uint32_t kReservedSharedBytes = 1024;
inline constexpr uint32_t kBerths = sizeof(State::berths) / sizeof(uint32_t);

/// Numbers the granules of both spaces. Blocks with a berth take over the cells of those that have ended, which the
/// cache still holds.
CUSAN_INLINE uint64_t granuleOf(Identity id, Place place) {
  if (!place.shared) return place.address >> id.traits.globalShift;
  const uint32_t cells = ((shape().sharedBytes + kReservedSharedBytes + 127) & ~127U) >> id.traits.sharedShift;
  const uint32_t region = id.berthed != 0 ? place.owner % kBerths : kBerths + place.owner;
  return (uint64_t{1} << 51) + uint64_t{region} * cells +
         (static_cast<uint32_t>(place.address) >> id.traits.sharedShift);
}

/// What the directory holds for a page: its stretch of memory, its class, and in the lowest bits its launch.
CUSAN_INLINE uint64_t entryOf(uint32_t launch, Class ofClass, uint64_t granule) {
  return (granule >> kPageBits << 2 | static_cast<uint32_t>(ofClass)) << kLaunchBits | launch;
}

CUSAN_INLINE uint32_t pageAt(const Shadow& shadow, uint32_t hashed) {
  return static_cast<uint32_t>(uint64_t{hashed} * shadow.pages >> 32);
}

CUSAN_INLINE uint32_t nextHash(uint32_t hashed) { return hashed * 0x2C9277B5 + 0xAC564B05; }

inline constexpr uint32_t kNoPage = ~0U;

/// A page goes only to a later launch, and so never comes back to the same launch for other memory. Nor does it leave
/// `spared`, the launch that this one depends on.
CUSAN_OUT_OF_LINE uint32_t findPage(const Thread& thread, uint64_t entry, uint32_t spared, bool takes) {
  constexpr uint32_t kMostTries = 64;
  constexpr uint32_t kLongestOverlap = 1 << 20;
  const Shadow& shadow = context(thread).shadow;
  uint32_t hashed = hash(entry);
#pragma unroll 1
  for (uint32_t tries = 0; tries < kMostTries; ++tries, hashed = nextHash(hashed)) {
    uint64_t* slot = shadow.directory + pageAt(shadow, hashed);
    for (uint64_t held = load(slot);;) {
      if (held == entry) return pageAt(shadow, hashed);
      const uint32_t launch = held & largest(kLaunchBits);
      const uint32_t later = (launch - static_cast<uint32_t>(entry)) & largest(kLaunchBits);
      if (launch != 0 && (later < kLongestOverlap || launch == spared)) break;
      if (!takes) return kNoPage;
      const uint64_t found = compareAndSwap(slot, held, entry);
      held = found == held ? entry : found;
    }
  }
  if (takes) reportLimit(thread, Topic::ShadowFull);
  return kNoPage;
}

CUSAN_INLINE Record* cellIn(const Shadow& shadow, uint32_t page, uint64_t granule) {
  if (page == kNoPage) return nullptr;
  return shadow.records + (uint64_t{page} * kPlanes * kPlaneSize + granule % kPlaneSize);
}

/// The granule's record in the first plane of the thread's launch. Null if it has no page.
CUSAN_INLINE Record* cellOf(const Thread& thread, Identity id, Class ofClass, uint64_t granule, bool takes) {
  const Shadow& shadow = context(thread).shadow;
  const uint64_t entry = entryOf(id.launch, ofClass, granule);
#pragma unroll 1
  for (uint32_t hashed = hash(entry), tries = 0; tries < 4; ++tries, hashed = nextHash(hashed)) {
    const uint64_t held = loadCached(shadow.directory + pageAt(shadow, hashed));
    if (held == entry) return cellIn(shadow, pageAt(shadow, hashed), granule);
    if ((held & largest(kLaunchBits)) != id.launch) break;
  }
  return cellIn(shadow, findPage(thread, entry, thread.primary, takes), granule);
}

}  // namespace cusan::device
