// Where patched kernels note the bytes that they touch: a hash table on the device, with a bitmap for each chunk of
// memory. Launches share it, each under a tag of its own.
#pragma once

#include <cstdint>

namespace cusan::observer {

inline constexpr uint32_t kTags = 1 << 16;
inline constexpr uint32_t kSlotBits = 16;
inline constexpr uint32_t kSlots = 1 << kSlotBits;
/// A bit stands for a byte, or for four where the access is aligned to them. So a slot holds 16 or 64 KiB.
inline constexpr uint32_t kChunkBits = 14;
/// A slot of the spill holds only the first and the last byte that were touched, of 4 MiB.
inline constexpr uint32_t kSpillBits = 22;
inline constexpr uint32_t kWords = (1 << kChunkBits) / 32;

/// All the nodes of a graph are given the same data: this tag's row. Each then finds its own tag by its grid's id.
inline constexpr uint32_t kByGrid = kTags - 1;
inline constexpr uint32_t kGrids = 1 << 16;
/// In place of a tag: the node is not watched, or the host has not been told of it.
inline constexpr uint16_t kUnwatchedGrid = kTags - 2;
inline constexpr uint16_t kUnknownGrid = kByGrid;

/// The values of `Direction`.
enum Use : uint8_t { kRead, kWrite, kAtomic };

/// What else a launch did.
enum Flag : uint8_t {
  /// It waited on a barrier in shared memory, as a kernel must whose tensor copies no patch sees.
  kUsedCopyBarrier,
  /// The table had no room for some of its accesses, which went to the spill.
  kSpilled,
  /// Nor had that.
  kOverflowed,
  /// So that a row's size is a power of two.
  kUnused,
  kFlags
};

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call std::array's members.
struct Table {
  /// A launch's patches are given the address of its own row, which tells them both the table and the tag.
  uint8_t flags[kTags][kFlags];
  /// In pinned memory, by the low bits of a grid's id.
  const uint16_t* tagOfGrid;
  /// Zero for a free slot. From the lowest bit: the grain, two for the use, sixteen for the tag, then the chunk.
  unsigned long long keys[kSlots];
  /// The instruction that took each slot.
  uint64_t pcs[kSlots];
  /// Keys as above, and how far the accesses reach from the chunk's end down and from its start up.
  unsigned long long spillKeys[kSlots];
  uint32_t spillDown[kSlots];
  uint32_t spillUp[kSlots];
  alignas(16) uint32_t bits[kSlots][kWords];
};

/// A module that has this `Table*` notes its own accesses while it is not null, and takes no patches.
inline constexpr const char* kTableVariable = "__cusan_table";

/// The table starts at a multiple of this.
inline constexpr uintptr_t kTableAlignment = sizeof(Table::flags);

/// `count` runs of `size` bytes, `stride` apart.
struct Runs {
  uint64_t begin;
  /// One of the instructions that touched them, or bytes near them.
  uint64_t pc;
  uint32_t size;
  uint32_t stride;
  uint16_t count;
  uint16_t tag;
  uint8_t use;
  /// Otherwise there was no room to be exact, and they stand for some of their bytes.
  bool exact;
};

/// What is taken out of the table for some tags. It is in pinned memory.
struct Harvest {
  static constexpr uint32_t kCapacity = 1 << 20;
  /// Set last, when the rest may be read.
  uint32_t done;
  uint32_t count;
  /// A node ran whose grid was unknown, so no tag's runs can be trusted to be whole.
  uint32_t strayed;
  uint16_t tagOfGrid[kGrids];
  uint8_t flags[kTags][kFlags];
  Runs runs[kCapacity];
};
// NOLINTEND(modernize-avoid-c-arrays)

/// The harvest's own counters, on the device. Both are zero between harvests.
struct Tally {
  uint32_t runs;
  uint32_t blocks;
};

inline constexpr uint32_t kHarvestThreads = 128;

}  // namespace cusan::observer
