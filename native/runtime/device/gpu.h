// machine.h in PTX, for clang and for nvcc.
#pragma once

#include "runtime/device/machine.h"

#define CUSAN_SPECIAL_REGISTER(function, name)    \
  CUSAN_INLINE uint32_t function() {              \
    uint32_t value;                               \
    asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
    return value;                                 \
  }

#define CUSAN_SPACE_TEST(function, space)                                                               \
  CUSAN_INLINE bool function(const void* pointer) {                                                     \
    uint32_t is;                                                                                        \
    asm("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(pointer)); \
    return is != 0;                                                                                     \
  }

namespace cusan::device {

// An aligned 16-byte access is one transaction on every architecture.
CUSAN_INLINE Words load(const Words* slot) {
  Words held;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(held.low), "=l"(held.high) : "l"(slot));
  return held;
}

CUSAN_INLINE void store(Words* slot, Words words) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(words.low), "l"(words.high));
}

CUSAN_INLINE void prefetch(const Record* slot) { asm volatile("prefetch.global.L2 [%0];" ::"l"(slot)); }

CUSAN_INLINE uint64_t load(const uint64_t* word) {
  uint64_t held;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(held) : "l"(word));
  return held;
}

CUSAN_INLINE uint32_t load(const uint32_t* word) {
  uint32_t held;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(held) : "l"(word));
  return held;
}

CUSAN_INLINE Words loadCached(const Words* slot) {
  Words held;
  asm volatile("ld.global.ca.v2.u64 {%0, %1}, [%2];" : "=l"(held.low), "=l"(held.high) : "l"(slot));
  return held;
}

CUSAN_INLINE uint64_t loadCached(const uint64_t* word) {
  uint64_t held;
  asm volatile("ld.global.ca.u64 %0, [%1];" : "=l"(held) : "l"(word));
  return held;
}

CUSAN_INLINE uint32_t loadCached(const uint32_t* word) {
  uint32_t held;
  asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(held) : "l"(word));
  return held;
}

CUSAN_INLINE void store(uint64_t* word, uint64_t value) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value));
}

CUSAN_INLINE void store(uint32_t* word, uint32_t value) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(value));
}

CUSAN_INLINE uint32_t exchange(uint32_t* word, uint32_t value) {
  uint32_t held;
  asm volatile("atom.global.exch.b32 %0, [%1], %2;" : "=r"(held) : "l"(word), "r"(value));
  return held;
}

CUSAN_INLINE uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired) {
  uint64_t held;
  asm volatile("atom.global.cas.b64 %0, [%1], %2, %3;" : "=l"(held) : "l"(word), "l"(expected), "l"(desired));
  return held;
}

CUSAN_INLINE uint64_t add(uint64_t* word, uint64_t amount) {
  uint64_t held;
  asm volatile("atom.global.add.u64 %0, [%1], %2;" : "=l"(held) : "l"(word), "l"(amount));
  return held;
}

CUSAN_INLINE uint32_t add(uint32_t* word, uint32_t amount) {
  uint32_t held;
  asm volatile("atom.global.add.u32 %0, [%1], %2;" : "=r"(held) : "l"(word), "r"(amount));
  return held;
}

CUSAN_INLINE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
CUSAN_INLINE void fenceForHost() { asm volatile("membar.sys;" ::: "memory"); }

CUSAN_INLINE uint64_t now() {
  uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

CUSAN_INLINE void pause(uint32_t nanoseconds) {
  if (nanoseconds == 0) return;
  // A sleep may end at any time up to twice its length.
  for (const uint64_t start = now(); now() - start < nanoseconds;) {
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds / 8));
  }
}

CUSAN_SPECIAL_REGISTER(threadX, "tid.x")
CUSAN_SPECIAL_REGISTER(threadY, "tid.y")
CUSAN_SPECIAL_REGISTER(threadZ, "tid.z")
CUSAN_SPECIAL_REGISTER(threadsX, "ntid.x")
CUSAN_SPECIAL_REGISTER(threadsY, "ntid.y")
CUSAN_SPECIAL_REGISTER(threadsZ, "ntid.z")
CUSAN_SPECIAL_REGISTER(blockX, "ctaid.x")
CUSAN_SPECIAL_REGISTER(blockY, "ctaid.y")
CUSAN_SPECIAL_REGISTER(blockZ, "ctaid.z")
CUSAN_SPECIAL_REGISTER(blocksX, "nctaid.x")
CUSAN_SPECIAL_REGISTER(blocksY, "nctaid.y")
CUSAN_SPECIAL_REGISTER(blocksZ, "nctaid.z")
CUSAN_SPECIAL_REGISTER(sharedBytes, "total_smem_size")
CUSAN_SPECIAL_REGISTER(dynamicSharedBytes, "dynamic_smem_size")

CUSAN_SPACE_TEST(isGlobal, "global")
CUSAN_SPACE_TEST(isShared, "shared")

CUSAN_INLINE uint32_t blockInGrid() { return (blockZ() * blocksY() + blockY()) * blocksX() + blockX(); }
CUSAN_INLINE uint32_t threadInBlock() { return (threadZ() * threadsY() + threadY()) * threadsX() + threadX(); }

CUSAN_INLINE uint32_t gridId() {
  uint64_t id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  return static_cast<uint32_t>(id);
}

CUSAN_INLINE uint32_t threadsInBlock() { return threadsX() * threadsY() * threadsZ(); }

/// A barrier for the whole block.
CUSAN_INLINE uint32_t countInBlock(bool mine) {
  uint32_t count;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(static_cast<uint32_t>(mine))
               : "memory");
  return count;
}

template <typename Function>
CUSAN_INLINE Function* seldom(Function* function) {
  asm volatile("mov.b64 %0, %0;" : "+l"(function));
  return function;
}

CUSAN_SPECIAL_REGISTER(lanesBelow, "lanemask_lt")

CUSAN_INLINE bool isFirstWith(uint64_t value) {
  uint32_t same;
  asm volatile("{ .reg .b32 lanes; activemask.b32 lanes; match.any.sync.b64 %0, %1, lanes; }"
               : "=r"(same)
               : "l"(value));
  return (same & lanesBelow()) == 0;
}

/// For the whole warp.
CUSAN_INLINE uint32_t fromFirstLane(uint32_t mine) {
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(mine));
  return mine;
}

CUSAN_INLINE uint32_t peek(Place place) {
  uint32_t value = 0;
  const uint64_t word = place.address & ~uint64_t{3};
  if (!place.shared) {
    asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(value) : "l"(word));
  } else if (place.owner == blockInGrid() && shape().clusterSize == 1) {
    asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(static_cast<uint32_t>(word)));
  }
  return value;
}

#if __CUDA_ARCH__ >= 900

CUSAN_SPECIAL_REGISTER(clusterSize, "cluster_nctarank")
CUSAN_SPECIAL_REGISTER(clusterX, "cluster_nctaid.x")
CUSAN_SPECIAL_REGISTER(clusterY, "cluster_nctaid.y")
CUSAN_SPECIAL_REGISTER(clusterZ, "cluster_nctaid.z")

CUSAN_SPACE_TEST(isSharedInCluster, "shared::cluster")

CUSAN_INLINE uint32_t rankOf(const void* pointer) {
  uint32_t rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
  return rank;
}

CUSAN_OUT_OF_LINE uint32_t firstOfCluster(uint32_t block) {
  const uint32_t x = block % blocksX();
  const uint32_t y = block / blocksX() % blocksY();
  const uint32_t z = block / blocksX() / blocksY();
  return block - ((z % clusterZ() * blocksY() + y % clusterY()) * blocksX() + x % clusterX());
}

CUSAN_INLINE uint32_t clusterOf(uint32_t block) { return clusterSize() == 1 ? block : firstOfCluster(block); }

/// The block of that rank in the running block's cluster.
CUSAN_OUT_OF_LINE uint32_t blockOfRank(uint32_t rank) {
  const uint32_t row = rank / clusterX();
  return clusterOf(blockInGrid()) + (row / clusterY() * blocksY() + row % clusterY()) * blocksX() + rank % clusterX();
}

CUSAN_INLINE Words exchange(const Thread&, Record* slot, Words words) {
  Words held;
  asm volatile("{ .reg .b128 r; mov.b128 r, {%3, %4}; atom.global.exch.b128 r, [%2], r; mov.b128 {%0, %1}, r; }"
               : "=l"(held.low), "=l"(held.high)
               : "l"(slot), "l"(words.low), "l"(words.high));
  return held;
}

CUSAN_INLINE Record claim(const Thread&, Record* slot, Record record) {
  const auto words = __builtin_bit_cast(Words, record);
  Words held;
  asm volatile(
      "{ .reg .b128 r, z; mov.b128 r, {%3, %4}; mov.b128 z, {%5, %5}; atom.global.cas.b128 r, [%2], z, r;"
      " mov.b128 {%0, %1}, r; }"
      : "=l"(held.low), "=l"(held.high)
      : "l"(slot), "l"(words.low), "l"(words.high), "l"(uint64_t{0}));
  return __builtin_bit_cast(Record, held);
}

CUSAN_INLINE uint32_t maxInWarp(uint32_t lanes, uint32_t mine) {
  asm volatile("redux.sync.max.u32 %0, %0, %1;" : "+r"(mine) : "r"(lanes));
  return mine;
}

CUSAN_INLINE uint32_t orInWarp(uint32_t lanes, uint32_t mine) {
  asm volatile("redux.sync.or.b32 %0, %0, %1;" : "+r"(mine) : "r"(lanes));
  return mine;
}

#else

CUSAN_INLINE uint32_t clusterSize() { return 1; }
CUSAN_INLINE bool isSharedInCluster(const void*) { return false; }
CUSAN_INLINE uint32_t rankOf(const void*) { return 0; }
CUSAN_INLINE uint32_t clusterOf(uint32_t block) { return block; }
CUSAN_INLINE uint32_t blockOfRank(uint32_t) { return blockInGrid(); }

/// Whoever holds a lock is running and waits for nothing, so this ends.
CUSAN_OUT_OF_LINE Record replace(const Thread& thread, Record* slot, Record record, bool onlyIfEmpty) {
  auto& locks = context(thread).state->locks;
  uint32_t* lock = &locks[reinterpret_cast<uintptr_t>(slot) / sizeof(Record) % locks.size()];
  for (;;) {
    uint32_t taken;
    asm volatile("atom.acquire.gpu.global.exch.b32 %0, [%1], 1;" : "=r"(taken) : "l"(lock) : "memory");
    if (taken == 0) break;
  }
  const Record held = load(slot);
  if (!onlyIfEmpty || held.site == 0) store(slot, record);
  asm volatile("st.release.gpu.global.b32 [%0], 0;" ::"l"(lock) : "memory");
  return held;
}

CUSAN_INLINE Words exchange(const Thread& thread, Record* slot, Words words) {
  return __builtin_bit_cast(Words, replace(thread, slot, __builtin_bit_cast(Record, words), false));
}
CUSAN_INLINE Record claim(const Thread& thread, Record* slot, Record record) {
  return replace(thread, slot, record, true);
}

template <typename Combine>
CUSAN_INLINE uint32_t reduceInWarp(uint32_t lanes, uint32_t mine, Combine combine) {
  uint32_t result = mine;
  uint32_t rest;
  asm volatile("{ .reg .pred p; setp.eq.u32 p, 0, 0; vote.sync.ballot.b32 %0, p, %1; }" : "=r"(rest) : "r"(lanes));
  for (; rest != 0; rest &= rest - 1) {
    uint32_t theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;" : "=r"(theirs) : "r"(mine), "r"(lowestBit(rest)), "r"(lanes));
    result = combine(result, theirs);
  }
  return result;
}

CUSAN_INLINE uint32_t maxInWarp(uint32_t lanes, uint32_t mine) {
  return reduceInWarp(lanes, mine, [](uint32_t a, uint32_t b) { return a > b ? a : b; });
}
CUSAN_INLINE uint32_t orInWarp(uint32_t lanes, uint32_t mine) {
  return reduceInWarp(lanes, mine, [](uint32_t a, uint32_t b) { return a | b; });
}

#endif

CUSAN_INLINE uint32_t highestBit(uint32_t bits) {
  uint32_t index;
  asm("bfind.u32 %0, %1;" : "=r"(index) : "r"(bits));
  return index;
}

CUSAN_INLINE Shape shape() {
  const uint32_t rows = blocksY() * blocksZ();
  const uint64_t blocks = uint64_t{blocksX()} * rows;
  return {{{blocksX(), blocksY()}, {threadsX(), threadsY()}},
          blocks,
          sharedBytes(),
          clusterSize(),
          dynamicSharedBytes(),
          {blocksZ(), threadsZ()}};
}

}  // namespace cusan::device
