// The few operations that the detectors need of the machine. gpu.h defines them for kernels, and the tests for a CPU.
#pragma once

#include "runtime/common/token.h"
#include "runtime/device/abi.h"

#define CUSAN_INLINE CUSAN_HOST_DEVICE inline __attribute__((always_inline))
/// For what is rare: it should cost a probe neither registers nor code.
#define CUSAN_OUT_OF_LINE CUSAN_HOST_DEVICE inline __attribute__((noinline))

namespace cusan::device {

CUSAN_INLINE const Context& context();

// All are relaxed and device-wide. Those that change memory return what it held.
CUSAN_INLINE Record load(const Record* slot);
CUSAN_INLINE void store(Record* slot, Record record);
CUSAN_INLINE Record exchange(Record* slot, Record record);
CUSAN_INLINE void prefetch(const Record* slot);
/// Fills the slot if it is empty.
CUSAN_INLINE Record claim(Record* slot, Record record);

CUSAN_INLINE uint64_t load(const uint64_t* word);
CUSAN_INLINE uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired);
CUSAN_INLINE uint64_t add(uint64_t* word, uint64_t amount);
CUSAN_INLINE uint32_t add(uint32_t* word, uint32_t amount);
CUSAN_INLINE void raise(uint64_t* word, uint64_t least);

/// Orders the thread's accesses so far before its later ones, for the host too.
CUSAN_INLINE void fence();
CUSAN_INLINE void pause(uint32_t nanoseconds);

/// How reports and keys name a pointer: in shared memory, by its offset.
CUSAN_INLINE uint64_t addressOf(const void* pointer, bool shared);

struct Shape {
  std::array<uint32_t, 2> grid;
  std::array<uint32_t, 2> block;
  uint32_t sharedBytes;
};
CUSAN_INLINE Shape shape();

/// In 32-bit arithmetic, as probes hash several times an access.
CUSAN_INLINE uint32_t hash(uint64_t value) {
  constexpr auto kOdd = static_cast<uint32_t>(kGoldenRatio >> 32);
  const uint32_t spread = (static_cast<uint32_t>(value) + static_cast<uint32_t>(value >> 32) * 0x85EBCA6B) * kOdd;
  const uint32_t mixed = (spread ^ spread >> 15) * kOdd;
  return mixed ^ mixed >> 16;
}

constexpr uint32_t largest(unsigned bits) { return (1U << bits) - 1; }

}  // namespace cusan::device
