// Where a granule's records are. A launch takes a page of the shadow for each stretch of memory that it touches, from
// those of earlier launches, so that two of its granules never share a cell.
#pragma once

#include "runtime/device/launches.h"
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

/// A block has a power of two of cells, so that they seldom straddle pages.
CUSAN_INLINE uint32_t sharedCellBits(Identity id) {
  return highestBit(shape().sharedBytes + kReservedSharedBytes - 1) + 1 - id.traits.sharedShift;
}

/// Numbers the granules of both spaces. Blocks with a berth take over the cells of those that have ended, which the
/// cache still holds.
CUSAN_INLINE uint64_t granuleOf(Identity id, Place place) {
  if (!place.shared) return place.address >> id.traits.globalShift;
  const uint64_t region = id.berthed ? place.owner % kBerths : kBerths + place.owner;
  return (uint64_t{1} << 51) + (region << sharedCellBits(id)) +
         (static_cast<uint32_t>(place.address) >> id.traits.sharedShift);
}

CUSAN_INLINE void leaveBerth(const Thread& thread, Identity id) {
  if (id.berthed && id.thread == 0) store(&context(thread).state->berths[id.block % kBerths], 0U);
}

/// What the directory holds for a page: its stretch of memory, its class, and in the lowest bits its launch.
CUSAN_INLINE uint64_t entryOf(uint32_t launch, Class ofClass, uint64_t granule) {
  return (granule >> kPageBits << 2 | static_cast<uint32_t>(ofClass)) << kLaunchBits | launch;
}

CUSAN_INLINE uint32_t pageAt(const Shadow& shadow, uint32_t hashed) {
  return static_cast<uint32_t>(uint64_t{hashed} * shadow.pages >> 32);
}

/// The golden ratio spreads a run of neighbouring stretches evenly.
CUSAN_INLINE uint32_t firstHash(uint64_t entry) {
  return (static_cast<uint32_t>(entry >> (kLaunchBits + 2)) * 0x9E3779B1) +
         ((static_cast<uint32_t>(entry) & largest(kLaunchBits + 2)) * 0x85EBCA6B);
}

CUSAN_INLINE uint32_t nextHash(uint32_t hashed) { return hashed * 0x2C9277B5 + 0xAC564B05; }

inline constexpr uint32_t kNoPage = ~0U;

/// A page goes only to a later launch, and so never comes back to the same launch for other memory. Nor does it leave
/// the launches that this one spares.
CUSAN_OUT_OF_LINE uint32_t findPage(const Thread& thread, uint64_t entry, bool takes) {
  constexpr uint32_t kMostTries = 64;
  constexpr uint32_t kLongestOverlap = 1 << 20;
  const Shadow& shadow = context(thread).shadow;
  const uint32_t own = entry & largest(kLaunchBits);
  const uint32_t spared = load(&infoOf(context(thread), own).spared);
  uint32_t hashed = firstHash(entry);
#pragma unroll 1
  for (uint32_t tries = 0; tries < kMostTries; ++tries, hashed = nextHash(hashed)) {
    uint64_t* slot = &shadow.directory[pageAt(shadow, hashed)].entry;
    for (uint64_t held = load(slot);; held = load(slot)) {
      if (held == entry) return pageAt(shadow, hashed);
      const uint32_t launch = held & largest(kLaunchBits);
      if (launch != 0 && ((launch + spared - own) & largest(kLaunchBits)) < kLongestOverlap) break;
      if (!takes) return kNoPage;
      // The whole warp may be here for one page.
      if (isFirstWith(entry) && compareAndSwap(slot, held, entry) == held) add(&context(thread).state->pagesTaken, 1);
    }
  }
  return kNoPage;
}

/// A granule's records. Each lies in a plane of its own, so that a kernel moves only those that it uses.
struct Cell {
  Record* first;

  CUSAN_INLINE explicit operator bool() const { return first != nullptr; }
  [[nodiscard]] CUSAN_INLINE Record* in(uint32_t plane) const { return first + (size_t{plane} * kPlaneSize); }
};

CUSAN_INLINE Cell cellIn(const Shadow& shadow, uint32_t page, uint64_t granule) {
  return {shadow.records + (uint64_t{page} * kPlanes * kPlaneSize) + (static_cast<uint32_t>(granule) % kPlaneSize)};
}

inline constexpr uint32_t kUsualTries = 8;

/// The page that the launch already has for this entry, if it is found soon. It calls nothing. The cache may hold an
/// owner from before the page was taken.
CUSAN_INLINE uint32_t knownPage(const Shadow& shadow, uint64_t entry, uint32_t mostTries = kUsualTries) {
  const auto ownerAt = [&](uint32_t hashed) { return &shadow.directory[pageAt(shadow, hashed)].entry; };
  uint32_t hashed = firstHash(entry);
#pragma unroll 1
  for (uint64_t held = loadCached(ownerAt(hashed)); held != entry; held = loadCached(ownerAt(hashed))) {
    if (mostTries-- == 0) return kNoPage;
    const bool mayBeOld = ((held ^ entry) & largest(kLaunchBits)) != 0;
    if (mayBeOld && load(ownerAt(hashed)) == entry) break;
    hashed = nextHash(hashed);
  }
  return pageAt(shadow, hashed);
}

/// The granule's cell in the thread's launch, if it has a page or `takes` one.
CUSAN_INLINE Cell cellOf(const Thread& thread, Identity id, Class ofClass, uint64_t granule, bool takes) {
  const Shadow& shadow = context(thread).shadow;
  const uint64_t entry = entryOf(id.launch, ofClass, granule);
  // A page that it does not take is often absent, which only `findPage` can tell soon.
  uint32_t page = knownPage(shadow, entry, takes ? kUsualTries : 0);
  if (page == kNoPage) page = findPage(thread, entry, takes);
  if (page == kNoPage && takes) reportLimit(thread, Topic::ShadowFull);
  return page != kNoPage ? cellIn(shadow, page, granule) : Cell{};
}

/// A device runs enough threads at once to cover several pages, and all would wait for each to be taken. So those that
/// access a page's second 32 granules each take a page further on: twice as far as the launch has pages behind it.
inline constexpr uint32_t kPagesAhead = 32;

CUSAN_INLINE bool takesAhead(uint64_t granule) { return granule % kPlaneSize / kPagesAhead == 1; }

CUSAN_OUT_OF_LINE void takePageAhead(const Thread& thread, uint64_t granule) {
  const uint64_t ahead = (granule % kPagesAhead) + 1;
  const auto find = [&](uint64_t at, bool takes) {
    return findPage(thread, entryOf(thread.id.launch, Class::Plain, at), takes);
  };
  if (find(granule - ((ahead + 1) / 2 * kPlaneSize), false) != kNoPage) find(granule + (ahead * kPlaneSize), true);
}

}  // namespace cusan::device
