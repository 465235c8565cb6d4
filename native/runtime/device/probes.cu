// The functions that the pass calls from kernels. They are compiled to bitcode, which it links into each module.
#include "runtime/device/bulk_copies.h"
#include "runtime/device/probing.h"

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
  auto traits = __builtin_bit_cast(Traits, bits);
  traits.site += __cusan_context.siteBase;
  return traits;
}

CUSAN_INLINE bool blockLacksBounds(const Thread& thread, Identity id) {
  return id.shadowed && countInBlock(id.thread == 0 && lacksBounds(thread, id.launch)) != 0;
}

}  // namespace

extern "C" {

/// Comes before `__cusan_enter`, and mostly spares the thread that.
CUSAN_INLINED_PROBE bool __cusan_may_enter(uint32_t site) {
  return mayDrawTicket(__cusan_context, site + __cusan_context.siteBase);
}

/// Whether the block runs the kernel's probed copy. All its threads get the same answer.
CUSAN_INLINED_PROBE bool __cusan_enter(Thread* thread, uint32_t traitBits) {
  const Ticket ticket = drawTicket<Kept::InThread>(*thread, traitsIn(traitBits));
  if (ticket != 0) begin(*thread, pack(traitsIn(traitBits)), ticket);
  return ticket != 0;
}

/// Whether the block should call `__cusan_bound_writes`. All its threads get the same answer.
CUSAN_PROBE bool __cusan_lacks_bounds(Thread* thread) { return blockLacksBounds(*thread, thread->id); }

CUSAN_PROBE void __cusan_bound_writes(Thread* thread, const Step* steps, const int64_t* inputs, uint32_t sources) {
  if (thread->id.thread == 0) boundWrites(*thread, thread->id.launch, steps, inputs, sources);
  countInBlock(false);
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
  const Ticket ticket = drawTicket<Kept::InBrief>(*thread, traitsIn(traitBits));
  if (ticket == 0) return false;
  const bool isUsual = ticket != kWatches && (ticket & kDependent) == 0;
  if (!isUsual) seldom(begin)(*thread, pack(traitsIn(traitBits)), ticket);
  *brief = briefFor<Kept::InBrief>(*thread, traitsIn(traitBits), isUsual ? ticket : 0);
  return true;
}

CUSAN_INLINED_PROBE bool __cusan_lacks_bounds_brief(Thread* thread, Brief* brief) {
  return __builtin_expect(blockLacksBounds(*thread, brief->id), 0);
}

CUSAN_INLINED_PROBE void __cusan_bound_writes_brief(Thread* thread, Brief* brief, const Step* steps,
                                                    const int64_t* inputs, uint32_t sources) {
  if (brief->id.thread == 0) seldom(boundWrites)(*thread, brief->id.launch, steps, inputs, sources);
  countInBlock(false);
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
  if (__builtin_expect(brief->id.shadowed, 1)) {
    if (synchronizeBriefly(*thread, *brief, static_cast<Sync>(what), first)) return;
    expand(*brief, *thread);
    brief->id.shadowed = false;
  } else if (thread->id.watching && thread->watcher.heldCount == 0) {
    return;
  }
  seldom(__cusan_sync_simple)(thread, what, first, second);
}

CUSAN_PROBE void __cusan_barrier(Thread* thread, uint32_t step, const void* pointer, uint32_t parity) {
  Place place;
  if (!thread->id.shadowed) return disarm(*thread, false);
  if (locate(pointer, place)) barrier(*thread, static_cast<BarrierStep>(step), place, parity);
}

/// Before one side of an asynchronous access.
CUSAN_PROBE void __cusan_copy(Thread* thread, const void* pointer, uint64_t size, uint32_t site, uint32_t kind,
                              uint32_t queue, const void* barrier) {
  Place place;
  Place ofBarrier{};
  if (!thread->id.shadowed) return disarm(*thread, false);
  if (static_cast<Queue>(queue) == Queue::Signalled) locate(barrier, ofBarrier);
  if (!locate(pointer, place)) return;
  copy(*thread, place, size, site + __cusan_context.siteBase, kind, static_cast<Queue>(queue), ofBarrier);
}

/// Before a copy to the same place in several blocks of a cluster, each of which has the `mbarrier`.
CUSAN_PROBE void __cusan_multicast(Thread* thread, const void* pointer, uint64_t size, uint32_t site, uint32_t kind,
                                   uint32_t queue, const void* barrier, uint32_t blocks) {
#pragma unroll 1
  for (blocks &= largest(16); blocks != 0; blocks &= blocks - 1) {
    const uint32_t rank = lowestBit(blocks);
    __cusan_copy(thread, inBlockOfRank(pointer, rank), size, site, kind, queue, inBlockOfRank(barrier, rank));
  }
}

/// The size of a tensor copy's shared side.
CUSAN_PROBE uint32_t __cusan_box_bytes(Thread* thread, const void* map) {
  Tiling tiling;
  if (!thread->id.shadowed || !findTiling(*thread, map, tiling)) return 0;
  return rowsOf(tiling) * tiling.counts[0] * static_cast<uint32_t>(tiling.strides[0]);
}

/// Before its global side, which has only what lies inside the tensor.
CUSAN_PROBE void __cusan_tensor_copy(Thread* thread, const void* map, uint32_t site, uint32_t kind, uint32_t queue,
                                     const void* barrier, int32_t x, int32_t y, int32_t z, int32_t v, int32_t w) {
  Tiling tiling;
  if (!thread->id.shadowed || !findTiling(*thread, map, tiling)) return;
  const int64_t first = x > 0 ? x : 0;
  const auto width = static_cast<int64_t>(tiling.sizes[0]);
  const int64_t end = int64_t{x} + tiling.counts[0] < width ? int64_t{x} + tiling.counts[0] : width;
  if (first >= end) return;
  const uint64_t size = (end - first) * tiling.strides[0];
  Access row{{}, site + context(*thread).siteBase, kind, 0, static_cast<Queue>(queue)};
  Place ofBarrier{};
  if (row.queue == Queue::Signalled) locate(barrier, ofBarrier);
  const uint32_t stamp = groupFor(*thread, row.queue, ofBarrier);
#pragma unroll 1
  for (uint32_t number = rowsOf(tiling); number-- > 0;) {
    const uint64_t start = startOfRow(tiling, {x, y, z, v, w}, number);
    if (start == 0) continue;
    row.place.address = start + (first * tiling.strides[0]);
    if (thread->id.beforeWait) holdAgainstPrimary(*thread, row, size, false);
    shadowAll<true>(*thread, row, size, stamp);
  }
}

/// Before a `wgmma`. The threads of the warpgroup take the operand's pieces in turn.
CUSAN_PROBE void __cusan_matrix_operand(Thread* thread, uint64_t descriptor, uint32_t rows, uint32_t site,
                                        uint32_t transposed) {
  constexpr uint32_t kWarpgroup = 128;
  if (!thread->id.shadowed) return;
#pragma unroll 1
  for (uint32_t piece = thread->id.thread % kWarpgroup; piece < 2 * rows; piece += kWarpgroup) {
    const Place place{offsetOfPiece(descriptor, transposed != 0, piece), true, thread->id.block};
    copy(*thread, place, 16, site + context(*thread).siteBase, kindOf(Strength::Plain, false), Queue::Matrix, {});
  }
}

/// After an instruction that may acquire.
CUSAN_PROBE void __cusan_settle(Thread* thread) {
  if (thread->id.shadowed) settle(*thread);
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
  if (!id.shadowed) return;
  const Ticket drawn =
      id.thread == 0 ? joinBlock(*thread, id.traits, gridOf(*thread, id.traits), Start::GridBarrier) : 0;
  const uint32_t endOfTiles = id.traits.synchronizes != 0 ? thread->follower.endOfTiles : 0;
  beginThread(*thread, id.traits, shareInBlock(drawn) | (id.berthed ? kBerthed : 0));
  thread->follower.endOfTiles = endOfTiles;
}
}

}  // namespace cusan::device
