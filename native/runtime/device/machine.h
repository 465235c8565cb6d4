// The few operations that the detectors need of the machine. gpu.h defines them for kernels, and the tests for a CPU.
#pragma once

#include "runtime/common/token.h"
#include "runtime/device/abi.h"

#if defined(__CUDA__) || defined(__CUDACC__)
#define CUSAN_DEVICE __attribute__((device))
#else
#define CUSAN_DEVICE
#endif
#define CUSAN_INLINE CUSAN_DEVICE inline __attribute__((always_inline))
/// For what is rare: it should cost a probe neither registers nor code.
#define CUSAN_OUT_OF_LINE CUSAN_DEVICE inline __attribute__((noinline))

namespace cusan::device {

struct Thread;

/// Defined by the file that makes probes or patches of all this.
CUSAN_INLINE const Context& context(const Thread& thread);

struct alignas(16) Words {
  uint64_t low;
  uint64_t high;
};

// All are relaxed and device-wide. Those that change memory return what it held.
CUSAN_INLINE Words load(const Words* slot);
CUSAN_INLINE void store(Words* slot, Words words);
CUSAN_INLINE Words exchange(const Thread& thread, Record* slot, Words words);
/// Fills the slot if it is empty.
CUSAN_INLINE Record claim(const Thread& thread, Record* slot, Record record);

CUSAN_INLINE void prefetch(const Record* slot);

CUSAN_INLINE uint64_t load(const uint64_t* word);
CUSAN_INLINE uint32_t load(const uint32_t* word);
/// May give what the word held at any time since the launch began.
CUSAN_INLINE Words loadCached(const Words* slot);
CUSAN_INLINE uint64_t loadCached(const uint64_t* word);
CUSAN_INLINE uint32_t loadCached(const uint32_t* word);
CUSAN_INLINE void store(uint64_t* word, uint64_t value);
CUSAN_INLINE void store(uint32_t* word, uint32_t value);
CUSAN_INLINE uint32_t exchange(uint32_t* word, uint32_t value);
CUSAN_INLINE uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired);
CUSAN_INLINE uint64_t add(uint64_t* word, uint64_t amount);
CUSAN_INLINE uint32_t add(uint32_t* word, uint32_t amount);

/// Orders the thread's accesses so far before its later ones.
CUSAN_INLINE void fence();
CUSAN_INLINE void fenceForHost();
CUSAN_INLINE void pause(uint32_t nanoseconds);

/// The same function, which ptxas then has to call by its convention: the callee saves the registers that it takes.
/// Around a direct call, the caller would keep its values on the stack from the start, however seldom it calls.
template <typename Function>
CUSAN_INLINE Function* seldom(Function* function);

/// True for at least one of the lanes that call it together with this value.
CUSAN_INLINE bool isFirstWith(uint64_t value);

// Each of `lanes` calls these.
CUSAN_INLINE uint32_t maxInWarp(uint32_t lanes, uint32_t mine);
CUSAN_INLINE uint32_t orInWarp(uint32_t lanes, uint32_t mine);

/// The index of the highest bit that is set.
CUSAN_INLINE uint32_t highestBit(uint32_t bits);
CUSAN_INLINE uint32_t lowestBit(uint32_t bits) { return highestBit(bits & -bits); }

/// A global address, or an offset in the shared memory of the block `owner`.
struct Place {
  uint64_t address;
  bool shared;
  uint32_t owner;
};

/// Shared memory's window is aligned. Above these bits of an address is the block's rank in its cluster.
inline constexpr unsigned kSharedOffsetBits = 24;

/// The program's own four bytes around a place.
CUSAN_INLINE uint32_t peek(Place place);

struct Shape {
  Extents extents;
  uint64_t blocks;
  uint32_t sharedBytes;
  uint32_t clusterSize;
  /// The part of `sharedBytes` that the launch chose.
  uint32_t dynamicSharedBytes = 0;
  /// The z of the grid and of a block.
  std::array<uint32_t, 2> depths = {1, 1};
};
CUSAN_INLINE Shape shape();
CUSAN_INLINE uint32_t blockInGrid();
CUSAN_INLINE uint32_t threadInBlock();
/// The first block of the cluster that holds `block`.
CUSAN_INLINE uint32_t clusterOf(uint32_t block);

/// Reads a structure in pieces of 16 bytes, each of them whole.
template <typename T>
CUSAN_INLINE T loadAll(const T* from) {
  std::array<Words, sizeof(T) / sizeof(Words)> pieces;
#pragma unroll
  for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = load(reinterpret_cast<const Words*>(from) + i);
  return __builtin_bit_cast(T, pieces);
}

template <typename T>
CUSAN_INLINE void storeAll(T* to, const T& value) {
  using Pieces = std::array<Words, sizeof(T) / sizeof(Words)>;
  const auto pieces = __builtin_bit_cast(Pieces, value);
#pragma unroll
  for (size_t i = 0; i < pieces.size(); ++i) store(reinterpret_cast<Words*>(to) + i, pieces[i]);
}

CUSAN_INLINE Record load(const Record* slot) { return loadAll(slot); }
CUSAN_INLINE void store(Record* slot, Record record) { storeAll(slot, record); }

/// In 32-bit arithmetic, as probes hash at every access.
CUSAN_INLINE uint32_t hash(uint64_t value) {
  constexpr auto kOdd = static_cast<uint32_t>(kGoldenRatio >> 32);
  const uint32_t spread = (static_cast<uint32_t>(value) + static_cast<uint32_t>(value >> 32) * 0x85EBCA6B) * kOdd;
  const uint32_t mixed = (spread ^ spread >> 15) * kOdd;
  return mixed ^ mixed >> 16;
}

/// A key of 64 bits for two numbers, which is as good as unique.
CUSAN_INLINE uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t mixed = first * kGoldenRatio;
  mixed = ((mixed ^ mixed >> 32) + second) * kGoldenRatio;
  return (mixed ^ mixed >> 29) * kGoldenRatio;
}

constexpr uint32_t largest(unsigned bits) { return (1U << bits) - 1; }

}  // namespace cusan::device
