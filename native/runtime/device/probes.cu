// The functions that the pass calls from kernels. They are compiled to bitcode, which it links into each module.
#include "runtime/device/entry.h"

/// The pass renames it, as each device module has its own.
extern "C" __attribute__((constant)) cusan::device::Context __cusan_context;

#define CUSAN_PROBE __attribute__((device, noinline))
#ifdef __clang__
#define CUSAN_INLINED_PROBE __attribute__((device, always_inline))
#else
#define CUSAN_INLINED_PROBE __attribute__((device))
#endif

namespace cusan::device {

CUSAN_INLINE const Context& context(const Thread&) { return __cusan_context; }

namespace {

CUSAN_INLINE Traits traitsIn(uint32_t bits) {
  constexpr unsigned kBitsBeforeSite = 9;
  return __builtin_bit_cast(Traits, bits + (__cusan_context.siteBase << kBitsBeforeSite));
}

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
  site += __cusan_context.siteBase;
  if (thread.id.shadowed != 0) return access<kMayFollow>(thread, place, size, site, how, written);
  if ((how & kReleases) != 0) disarm(thread, false);
  // Without clocks, a volatile write may always be a flag.
  const bool isFlag = (how & kKindMask) == kindOf(Strength::Volatile, true) && thread.id.traits.hasFlags != 0;
  const uint32_t kind = isFlag ? kindOf(Strength::Flag, true) : how & kKindMask;
  sample(thread, pointer, {place, site, kind, valueHashOf(how, written), Queue::None}, size);
}

template <bool kShared, bool kWrites>
CUSAN_INLINE Access plainAccess(Identity id, const void* pointer, uint32_t site, uint32_t how, uint32_t written) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return {{kShared ? address & largest(kSharedOffsetBits) : address, kShared, kShared ? id.block : 0},
          site + __cusan_context.siteBase,
          kindOf(Strength::Plain, kWrites),
          kWrites ? valueHashOf(how, written) : 0,
          Queue::None};
}

/// The same for a plain access of exactly one granule in a known space, as most are.
template <bool kMayFollow, bool kShared, bool kWrites>
CUSAN_INLINE void probePlain(Thread& thread, const void* pointer, uint64_t size, uint32_t site, uint32_t how,
                             uint32_t written) {
  const Brief brief = briefOf(thread);
  const Access access = plainAccess<kShared, kWrites>(brief.id, pointer, site, how, written);
  if (hasBrief(thread) && accessBriefly<kMayFollow, Kept::InThread>(thread, brief, access)) return;
  probe<kMayFollow>(thread, pointer, size, site, how, written);
}

/// A thread's state is in its brief for as long as that says `shadowed`.
CUSAN_INLINE void probeBeside(Thread& thread, const Brief& brief, const void* pointer, uint64_t size, uint32_t site,
                              uint32_t how, uint32_t written) {
  if (brief.id.shadowed != 0) expand(brief, thread);
  seldom(probe<false>)(thread, pointer, size, site, how, written);
}

template <bool kShared, bool kWrites>
CUSAN_INLINE void probeBriefly(Thread& thread, const Brief& brief, const void* pointer, uint64_t size, uint32_t site,
                               uint32_t how, uint32_t written) {
  const Access access = plainAccess<kShared, kWrites>(brief.id, pointer, site, how, written);
  if (__builtin_expect(brief.id.shadowed != 0 && accessBriefly<false, Kept::InBrief>(thread, brief, access), 1)) return;
  probeBeside(thread, brief, pointer, size, site, how, written);
}

template <bool kMayFollow>
CUSAN_INLINE void probeSync(Thread& thread, Sync sync, uint32_t first, uint32_t second) {
  thread.id.shadowed != 0 ? synchronize<kMayFollow>(thread, sync, first, second) : disarm(thread, sync == Sync::Exit);
}

}  // namespace

extern "C" {

/// Whether the block runs the kernel's probed copy. All its threads get the same answer.
CUSAN_INLINED_PROBE bool __cusan_enter(Thread* thread, uint32_t traitBits) {
  const Ticket ticket = drawTicket(*thread, traitsIn(traitBits));
  if (ticket != 0) begin(*thread, traitsIn(traitBits), ticket);
  return ticket != 0;
}

// Those that end in _simple are for kernels without `Traits::synchronizes`.
#define CUSAN_ACCESS_PROBE(name, ...)                                                                    \
  CUSAN_PROBE void name(Thread* thread, const void* pointer, uint64_t size, uint32_t site, uint32_t how, \
                        uint32_t written) {                                                              \
    __VA_ARGS__(*thread, pointer, size, site, how, written);                                             \
  }

// Before an access. `how` is its kind with further bits, and `written` a store's value, folded to 32 bits.
CUSAN_ACCESS_PROBE(__cusan_access, probe<true>)
CUSAN_ACCESS_PROBE(__cusan_access_simple, probe<false>)
CUSAN_ACCESS_PROBE(__cusan_read_global, probePlain<true, false, false>)
CUSAN_ACCESS_PROBE(__cusan_read_global_simple, probePlain<false, false, false>)
CUSAN_ACCESS_PROBE(__cusan_write_global, probePlain<true, false, true>)
CUSAN_ACCESS_PROBE(__cusan_write_global_simple, probePlain<false, false, true>)
CUSAN_ACCESS_PROBE(__cusan_read_shared, probePlain<true, true, false>)
CUSAN_ACCESS_PROBE(__cusan_read_shared_simple, probePlain<false, true, false>)
CUSAN_ACCESS_PROBE(__cusan_write_shared, probePlain<true, true, true>)
CUSAN_ACCESS_PROBE(__cusan_write_shared_simple, probePlain<false, true, true>)

/// Before anything that `Sync` names.
CUSAN_PROBE void __cusan_sync(Thread* thread, uint32_t what, uint32_t first, uint32_t second) {
  probeSync<true>(*thread, static_cast<Sync>(what), first, second);
}

CUSAN_PROBE void __cusan_sync_simple(Thread* thread, uint32_t what, uint32_t first, uint32_t second) {
  probeSync<false>(*thread, static_cast<Sync>(what), first, second);
}

// Those that end in _brief are for kernels that neither synchronize nor have atomics or flags. They are inlined, and
// take a `Brief` after the thread.

CUSAN_INLINED_PROBE bool __cusan_enter_brief(Thread* thread, Brief* brief, uint32_t traitBits) {
  const Ticket ticket = drawTicket(*thread, traitsIn(traitBits));
  if (ticket == 0) return false;
  const bool isUsual = ticket != kWatches && (ticket & kDependent) == 0;
  if (!isUsual) begin(*thread, traitsIn(traitBits), ticket);
  *brief = briefFor(*thread, traitsIn(traitBits), isUsual ? ticket : 0);
  return true;
}

#define CUSAN_BRIEF_PROBE(name, ...)                                                                             \
  CUSAN_INLINED_PROBE void name(Thread* thread, Brief* brief, const void* pointer, uint64_t size, uint32_t site, \
                                uint32_t how, uint32_t written) {                                                \
    __VA_ARGS__(*thread, *brief, pointer, size, site, how, written);                                             \
  }
CUSAN_BRIEF_PROBE(__cusan_access_brief, probeBeside)
CUSAN_BRIEF_PROBE(__cusan_read_global_brief, probeBriefly<false, false>)
CUSAN_BRIEF_PROBE(__cusan_write_global_brief, probeBriefly<false, true>)
CUSAN_BRIEF_PROBE(__cusan_read_shared_brief, probeBriefly<true, false>)
CUSAN_BRIEF_PROBE(__cusan_write_shared_brief, probeBriefly<true, true>)

CUSAN_INLINED_PROBE void __cusan_sync_brief(Thread* thread, Brief* brief, uint32_t what, uint32_t first,
                                            uint32_t second) {
  if (__builtin_expect(brief->id.shadowed != 0, 1)) {
    if (synchronizeBriefly(*thread, *brief, static_cast<Sync>(what), first)) return;
    expand(*brief, *thread);
    brief->id.shadowed = 0;
  }
  seldom(__cusan_sync_simple)(thread, what, first, second);
}

CUSAN_PROBE void __cusan_barrier(Thread* thread, uint32_t step, const void* pointer, uint32_t parity) {
  Place place;
  if (thread->id.shadowed == 0) return disarm(*thread, false);
  if (locate(pointer, place)) barrier(*thread, static_cast<BarrierStep>(step), place, parity);
}

/// Before one side of an asynchronous access.
CUSAN_PROBE void __cusan_copy(Thread* thread, const void* pointer, uint64_t size, uint32_t site, uint32_t kind,
                              uint32_t queue, const void* barrier) {
  Place place;
  Place ofBarrier{};
  if (thread->id.shadowed == 0) return disarm(*thread, false);
  if (static_cast<Queue>(queue) == Queue::Signalled) locate(barrier, ofBarrier);
  if (!locate(pointer, place)) return;
  copy(*thread, place, size, site + __cusan_context.siteBase, kind, static_cast<Queue>(queue), ofBarrier);
}

/// After an instruction that may acquire.
CUSAN_PROBE void __cusan_settle(Thread* thread) {
  if (thread->id.shadowed != 0) settle(*thread);
}

/// The probed copy of a function, or null.
CUSAN_PROBE const void* __cusan_find_copy(const void* function) {
  for (const Offer* offer = __cusan_context.offers; offer != nullptr;) {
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
CUSAN_PROBE void __cusan_unprobed_call(Thread* thread) { reportLimit(*thread, Topic::UnprobedCall); }

/// After the whole grid has passed a barrier.
CUSAN_PROBE void __cusan_passed_grid_barrier(Thread* thread) {
  const Identity id = thread->id;
  if (id.shadowed == 0) return;
  const Ticket drawn =
      id.thread == 0 ? joinBlock(*thread, id.traits, gridOf(*thread, id.traits), Start::GridBarrier) : 0;
  beginThread(*thread, id.traits, shareInBlock(drawn) | (id.berthed != 0 ? kBerthed : 0));
}
}

}  // namespace cusan::device

#include "runtime/device/bulk_copies.h"
