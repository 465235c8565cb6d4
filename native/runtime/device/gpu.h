// machine.h in PTX, and the collectives that the probes use.
#pragma once

#include "runtime/device/machine.h"

/// The pass renames it, as each device module has its own.
extern "C" __attribute__((constant)) cusan::device::Context __cusan_context;

namespace cusan::device {

struct Words {
  uint64_t low;
  uint64_t high;
};

CUSAN_INLINE const Context& context() { return __cusan_context; }

// An aligned 16-byte access is one transaction on every architecture.
CUSAN_INLINE Record load(const Record* slot) {
  Words held;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(held.low), "=l"(held.high) : "l"(slot));
  return __builtin_bit_cast(Record, held);
}

CUSAN_INLINE void store(Record* slot, Record record) {
  const auto words = __builtin_bit_cast(Words, record);
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(words.low), "l"(words.high));
}

CUSAN_INLINE void prefetch(const Record* slot) { asm volatile("prefetch.global.L2 [%0];" ::"l"(slot)); }

CUSAN_INLINE uint64_t load(const uint64_t* word) { return *static_cast<const volatile uint64_t*>(word); }

CUSAN_INLINE uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired) {
  uint64_t held;
  asm volatile("atom.global.cas.b64 %0, [%1], %2, %3;" : "=l"(held) : "l"(word), "l"(expected), "l"(desired));
  return held;
}

CUSAN_INLINE uint64_t add(uint64_t* word, uint64_t amount) {
  return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
}
CUSAN_INLINE uint32_t add(uint32_t* word, uint32_t amount) {
  return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
}
CUSAN_INLINE void raise(uint64_t* word, uint64_t least) {
  asm volatile("red.global.max.u64 [%0], %1;" ::"l"(word), "l"(least));
}

CUSAN_INLINE void fence() { asm volatile("membar.sys;" ::: "memory"); }

CUSAN_INLINE uint64_t now() {
  uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

CUSAN_INLINE void pause(uint32_t nanoseconds) {
  // A sleep may end at any time up to twice its length.
  for (const uint64_t start = now(); now() - start < nanoseconds;) {
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds / 8));
  }
}

CUSAN_INLINE uint64_t addressOf(const void* pointer, bool shared) {
  // Shared memory's window is aligned. Above these bits is the block's rank in its cluster.
  constexpr uint64_t kOffsetMask = largest(24);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return shared ? address & kOffsetMask : address;
}

CUSAN_INLINE Shape shape() {
  uint32_t sharedBytes;
  asm("mov.u32 %0, %%total_smem_size;" : "=r"(sharedBytes));
  const auto pair = [](uint32_t x, uint32_t y) { return std::array<uint32_t, 2>{x, y}; };
  return {pair(__nvvm_read_ptx_sreg_nctaid_x(), __nvvm_read_ptx_sreg_nctaid_y()),
          pair(__nvvm_read_ptx_sreg_ntid_x(), __nvvm_read_ptx_sreg_ntid_y()), sharedBytes};
}

CUSAN_INLINE uint64_t blocksInGrid() {
  return uint64_t{shape().grid[0]} * (shape().grid[1] * static_cast<uint32_t>(__nvvm_read_ptx_sreg_nctaid_z()));
}

CUSAN_INLINE uint32_t blockInGrid() {
  const uint32_t row = __nvvm_read_ptx_sreg_ctaid_z() * shape().grid[1] + __nvvm_read_ptx_sreg_ctaid_y();
  return row * shape().grid[0] + __nvvm_read_ptx_sreg_ctaid_x();
}

CUSAN_INLINE uint32_t threadInBlock() {
  const uint32_t row = __nvvm_read_ptx_sreg_tid_z() * shape().block[1] + __nvvm_read_ptx_sreg_tid_y();
  return row * shape().block[0] + __nvvm_read_ptx_sreg_tid_x();
}

CUSAN_INLINE uint32_t gridId() {
  uint64_t id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  return static_cast<uint32_t>(id);
}

/// A barrier for the whole block.
CUSAN_INLINE bool anyInBlock(bool mine) {
  uint32_t any;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
               : "=r"(any)
               : "r"(static_cast<uint32_t>(mine))
               : "memory");
  return any != 0;
}

#if __CUDA_ARCH__ >= 900

CUSAN_INLINE Record exchange(Record* slot, Record record) {
  const auto words = __builtin_bit_cast(Words, record);
  Words held;
  asm volatile("{ .reg .b128 r; mov.b128 r, {%3, %4}; atom.global.exch.b128 r, [%2], r; mov.b128 {%0, %1}, r; }"
               : "=l"(held.low), "=l"(held.high)
               : "l"(slot), "l"(words.low), "l"(words.high));
  return __builtin_bit_cast(Record, held);
}

CUSAN_INLINE Record claim(Record* slot, Record record) {
  const auto words = __builtin_bit_cast(Words, record);
  Words held;
  asm volatile(
      "{ .reg .b128 r, z; mov.b128 r, {%3, %4}; mov.b128 z, {%5, %5}; atom.global.cas.b128 r, [%2], z, r;"
      " mov.b128 {%0, %1}, r; }"
      : "=l"(held.low), "=l"(held.high)
      : "l"(slot), "l"(words.low), "l"(words.high), "l"(uint64_t{0}));
  return __builtin_bit_cast(Record, held);
}

CUSAN_INLINE uint32_t maxInWarp(uint32_t lanes, uint32_t mine) { return __nvvm_redux_sync_umax(mine, lanes); }
CUSAN_INLINE uint32_t orInWarp(uint32_t lanes, uint32_t mine) { return __nvvm_redux_sync_or(mine, lanes); }

#else

/// Whoever holds a lock is running and waits for nothing, so this ends.
CUSAN_OUT_OF_LINE Record replace(Record* slot, Record record, bool onlyIfEmpty) {
  auto& locks = context().state->locks;
  uint32_t* lock = &locks[reinterpret_cast<uintptr_t>(slot) / sizeof(Record) % locks.size()];
  for (uint32_t taken = 1; taken != 0;) {
    asm volatile("atom.acquire.gpu.global.exch.b32 %0, [%1], 1;" : "=r"(taken) : "l"(lock) : "memory");
  }
  const Record held = load(slot);
  if (!onlyIfEmpty || held.site == 0) store(slot, record);
  asm volatile("st.release.gpu.global.b32 [%0], 0;" ::"l"(lock) : "memory");
  return held;
}

CUSAN_INLINE Record exchange(Record* slot, Record record) { return replace(slot, record, false); }
CUSAN_INLINE Record claim(Record* slot, Record record) { return replace(slot, record, true); }

template <typename Combine>
CUSAN_INLINE uint32_t reduceInWarp(uint32_t lanes, uint32_t mine, Combine combine) {
  uint32_t result = mine;
  for (uint32_t rest = __nvvm_vote_ballot_sync(lanes, true); rest != 0; rest &= rest - 1) {
    result = combine(result, __nvvm_shfl_sync_idx_i32(lanes, mine, __builtin_ctz(rest), 31));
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

}  // namespace cusan::device
