// The functions that the pass calls from kernels. They are compiled to bitcode, which it links into each module.
#include "runtime/device/gpu.h"
#include "runtime/device/launches.h"
#include "runtime/device/shadow.h"
#include "runtime/device/watchpoints.h"

namespace cusan::device {
namespace {

CUSAN_INLINE bool isExact() { return context().shadow.records != nullptr; }

CUSAN_INLINE uint32_t gridOf(Traits traits) { return gridId() + hash(context().module << kSiteBits | traits.site); }

/// For the whole block. Barriers carry the number, as the kernel may need all the shared memory there is.
CUSAN_OUT_OF_LINE void beginLaunch(Thread& thread) {
  const bool leads = thread.id.thread == 0;
  const uint32_t drawn = leads ? joinLaunch(gridOf(thread.id.traits), blocksInGrid()) : 0;
  uint32_t number = 0;
  for (uint32_t bit = 1; anyInBlock(drawn >= bit); bit <<= 1) number |= anyInBlock((drawn & bit) != 0) ? bit : 0;
  thread.id.launch = number;
  thread.id.epoch = 0;
  thread.id.acquired = false;
  thread.observed = kNothingObserved;
  for (WarpClock& clock : thread.clocks) restart(clock);
}

/// For the whole block. A kernel's first launches are all watched, and after them a few.
CUSAN_INLINE bool watchesLaunch(Identity id) {
  constexpr uint32_t kFirstLaunches = 64;
  auto& counts = context().state->launchesOfKernel;
  uint32_t* count = &counts[hash(context().module << kSiteBits | id.traits.site) % counts.size()];
  if (id.thread != 0) return anyInBlock(false);
  const uint32_t launches = add(count, id.block == 0 ? 1 : 0) - (id.block == 0 ? 0 : 1);
  return anyInBlock(launches + 1 <= kFirstLaunches || isSampled(id.traits.site, launches));
}

CUSAN_OUT_OF_LINE bool begin(Thread& thread, Traits traits, bool watching) {
  const uint64_t blocks = blocksInGrid();
  const bool fits = blocks <= largest(kBlockBits);
  Identity id{
      gridOf(traits), blockInGrid(), traits, 0, static_cast<uint16_t>(threadInBlock()), isExact() && fits, 0, 0};
  if (isExact() && !fits && id.block == 0) reportLimit(traits, Topic::GridTooLarge);
  // A record could not tell later blocks from the first ones.
  id.watching = watching && id.block <= largest(kBlockBits) && (isExact() || watchesLaunch(id));
  thread.id = id;
  if (id.shadowed) beginLaunch(thread);
  if (id.watching) {
    Watcher& watcher = thread.watcher;
    watcher.heldCount = watcher.accesses = watcher.waits = 0;
    watcher.executed = 0;
    watcher.thorough = blocks <= kSmallGrid;
  }
  return id.shadowed || id.watching;
}

CUSAN_INLINE Access advanced(Access access, uint64_t bytes) {
  access.pointer = static_cast<const char*>(access.pointer) + bytes;
  access.address += bytes;
  return access;
}

template <typename Visit>
CUSAN_INLINE void forEachGranule(Identity id, Access access, uint64_t size, Visit visit) {
  const uint32_t step = 1U << shiftOf(id, access.shared);
#pragma nounroll
  for (const uint64_t end = access.address + size; access.address < end; access = advanced(access, step)) {
    visit(access);
  }
}

CUSAN_INLINE Access accessOf(const void* pointer, bool shared, uint32_t site, uint32_t how, uint32_t written) {
  const uint32_t value = (how & kHasValue) != 0 ? hash(written) % 255 + 1 : 0;
  return {pointer, addressOf(pointer, shared), shared, site + context().siteBase, how & kKindMask, value};
}

CUSAN_OUT_OF_LINE void sample(Thread& thread, Access whole, uint64_t size) {
  constexpr uint64_t kMostBytes = 64;
  if (isWrite(whole.kind)) expectChange(thread.watcher, whole.pointer, size);
  if (!watchesAccess(thread, whole.site)) return;
  // Of a long copy, the ends stand for the whole: there it overlaps its neighbours.
  const uint64_t part = size <= kMostBytes ? size : uint64_t{kMostHeld / 2} << shiftOf(thread.id, whole.shared);
#pragma nounroll
  for (uint64_t offset = 0;; offset = size - part) {
    forEachGranule(thread.id, advanced(whole, offset), part, [&](const Access& access) { watch(thread, access); });
    if (offset + part == size) return;
  }
}

struct Lanes {
  const WarpClock& mine;
  uint32_t mask;

  CUSAN_INLINE uint32_t greatest(auto of) const { return maxInWarp(mask, of(mine)); }
  CUSAN_INLINE uint32_t any(auto of) const { return orInWarp(mask, of(mine)); }
};

CUSAN_INLINE void meetLanes(WarpClock& clock, uint32_t lanes) { meet(clock, lanes, Lanes{clock, lanes}); }

}  // namespace

extern "C" {

/// Whether the block runs the kernel's probed copy. All its threads get the same answer.
__attribute__((device, always_inline)) bool __cusan_enter(Thread* thread, uint32_t traitBits) {
  auto traits = __builtin_bit_cast(Traits, traitBits);
  traits.site += context().siteBase;
  const uint64_t blocks = blocksInGrid();
  const bool needsWatching = !isExact() || mayFallBack(traits) || blocks > largest(kBlockBits);
  const bool watching = needsWatching && watchesBlock(gridId(), blockInGrid(), blocks);
  return (watching || isExact()) && begin(*thread, traits, watching);
}

/// Before an access. `how` is its kind with further bits, and `written` a store's value, folded to 32 bits.
__attribute__((device, noinline)) void __cusan_access(Thread* thread, const void* pointer, uint64_t size, uint32_t site,
                                                      uint32_t how, uint32_t written) {
  if (!__nvvm_isspacep_shared(pointer) && !__nvvm_isspacep_global(pointer)) return;
  const Identity id = thread->id;
  const Access whole = accessOf(pointer, __nvvm_isspacep_shared(pointer), site, how, written);
  if (id.watching) sample(*thread, whole, size);
  if (!id.shadowed) return;
  forEachGranule(id, whole, size, [&](const Access& access) { shadow(*thread, id, access); });
  if ((how & kObserves) == 0) return;
  thread->observed = whole.address;
  if (id.traits.hasFences) acquire(thread->id);
}

// The same for a plain access of exactly one granule in a known space. Most are, and these are a third as long.
#define CUSAN_PLAIN_PROBE(name, shared, writes)                                                                  \
  __attribute__((device, noinline)) void name(Thread* thread, const void* pointer, uint64_t size, uint32_t site, \
                                              uint32_t how, uint32_t written) {                                  \
    const Identity id = thread->id;                                                                              \
    if (id.watching) return __cusan_access(thread, pointer, size, site, how, written);                           \
    const uint32_t known = (writes) ? (how & kHasValue) | kindOf(Strength::Plain, true) : 0;                     \
    shadow(*thread, id, accessOf(pointer, shared, site, known, written));                                        \
  }
CUSAN_PLAIN_PROBE(__cusan_read_global, false, false)
CUSAN_PLAIN_PROBE(__cusan_write_global, false, true)
CUSAN_PLAIN_PROBE(__cusan_read_shared, true, false)
CUSAN_PLAIN_PROBE(__cusan_write_shared, true, true)

/// Before anything that `Sync` names. `lanes` is the mask of a warp's operation.
__attribute__((device, noinline)) void __cusan_sync(Thread* state, uint32_t what, uint32_t lanes) {
  Thread& thread = *state;
  const auto sync = static_cast<Sync>(what);
  if (thread.id.watching && thread.watcher.heldCount > 0) disarmAll(thread, sync == Sync::Exit);
  if (!thread.id.shadowed) return;
  if (sync == Sync::BlockBarrier) return passBlockBarrier(thread);
  if (sync == Sync::WarpExchange || sync == Sync::WarpBarrier) meetLanes(thread.clocks[0], lanes);
  if (sync == Sync::WarpBarrier) meetLanes(thread.clocks[1], lanes);
  if (sync >= Sync::BlockFence && sync != Sync::Exit) passUnfollowed(thread.id, sync);
}

/// The probed copy of a function, or null.
__attribute__((device, noinline)) const void* __cusan_find_copy(const void* function) {
  for (const Offer* offer = context().offers; offer != nullptr;) {
    if (offer->original == nullptr) {
      offer = static_cast<const Offer*>(offer->copy);
    } else if (offer->original == function) {
      return offer->copy;
    } else {
      ++offer;
    }
  }
  return nullptr;
}

/// Before a call to code that has no probes.
__attribute__((device, noinline)) void __cusan_unprobed_call(Thread* thread) {
  reportLimit(thread->id.traits, Topic::UnprobedCall);
}

/// After the whole grid has passed a barrier.
__attribute__((device, noinline)) void __cusan_passed_grid_barrier(Thread* thread) {
  if (thread->id.shadowed) beginLaunch(*thread);
}
}

}  // namespace cusan::device
