// What the pass, the probes and their host side agree on. docs/reference/kernels.md explains the whole.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cusan::device {

/// The note that numbers a module's sites. The first line ends the names of the module's variables. Each further
/// line is a letter and its fields, all parted by tabs. Texts, frames and sites each count from 1; 0 stands for none.
///
///     T  text
///     F  function  file  line  column  caller       texts, numbers, and the frame that this one is inlined into
///     S  frame  size  variable  marks               a site
///     K  frame  marks  mangled-name                 a kernel, which also takes a site's number
///     C                                             some probed code makes calls, and so needs more stack
inline constexpr std::string_view kSitesTopic = "sites.2";
/// The note of probes that lay out this file's structures another way.
inline constexpr std::string_view kOlderSitesTopic = "sites.1";
/// A module's `Context`.
inline constexpr std::string_view kContextPrefix = "__cusan_context_";
/// A byte for each of a module's kernels: whether it is checked. Zero until the host has written the context.
inline constexpr std::string_view kEnabledPrefix = "__cusan_enabled_";
/// A module's `Offer`s, if it has any.
inline constexpr std::string_view kOffersPrefix = "__cusan_offers_";

/// The probed copy of a function, for callers that know only its address.
struct Offer {
  /// Null in a module's last entry, where the host points `copy` at the next module's first.
  const void* original;
  const void* copy;
};

/// What is known of a site from its source, as bits.
enum Marks : uint8_t {
  kIntended = 1,
  kInToolkit = 2,
  /// A kernel that was left without probes, as their registers could make it hang.
  kNoRoom = 4,
};

enum class Strength : uint8_t { Plain, Volatile, BlockAtomic, Atomic };

/// The kind of an access: its strength, and in the lowest bit whether it writes.
constexpr uint32_t kindOf(Strength strength, bool writes) {
  return static_cast<uint32_t>(strength) << 1 | static_cast<uint32_t>(writes);
}
constexpr bool isWrite(uint32_t kind) { return (kind & 1) != 0; }
constexpr Strength strengthOf(uint32_t kind) { return static_cast<Strength>(kind >> 1); }
constexpr bool isAtomic(uint32_t kind) { return strengthOf(kind) >= Strength::BlockAtomic; }

/// Bits that a probe is told beside the kind.
inline constexpr uint32_t kKindMask = 7;
/// An atomic or volatile access whose result is used: it may be reading a flag.
inline constexpr uint32_t kObserves = 8;
/// A store whose value the probe is given.
inline constexpr uint32_t kHasValue = 16;

/// What a thread is about to do, other than an access.
enum class Sync : uint8_t {
  /// Writes memory in a way that has no probe.
  Unprobed,
  /// A shuffle or a vote. The lanes' earlier reads have their values by then, but their writes may be under way.
  WarpExchange,
  WarpBarrier,
  BlockBarrier,
  BlockFence,
  DeviceFence,
  /// Orders some threads of the block in a way that is not followed, as a barrier with a thread count does.
  UnknownInBlock,
  Unknown,
  Exit,
};

/// What the pass knows of a whole kernel.
struct Traits {
  /// For global and shared memory: no access splits an aligned granule of 2^shift bytes.
  uint32_t globalShift : 3;
  uint32_t sharedShift : 3;
  uint32_t hasAtomics : 1;
  uint32_t hasFences : 1;
  /// Whether it has an access with `kObserves`.
  uint32_t hasFlags : 1;
  uint32_t site : 23;
};

/// The room that the pass leaves in a kernel's frame for a thread's state.
inline constexpr uint32_t kThreadBytes = 384;
inline constexpr uint32_t kThreadAlignment = 16;

inline constexpr unsigned kLaunchBits = 20;
inline constexpr unsigned kTagBits = 20;
inline constexpr unsigned kBlockBits = 24;
inline constexpr unsigned kSiteBits = 18;
inline constexpr unsigned kEpochBits = 16;
inline constexpr unsigned kTickBits = 9;

/// One access to one granule. Read and written whole, so that whatever a table holds did happen.
struct alignas(16) Record {
  uint64_t launch : kLaunchBits;
  /// Tells apart the granules that share a cell.
  uint64_t tag : kTagBits;
  uint64_t block : kBlockBits;

  uint64_t thread : 10;
  /// 0 in an empty record.
  uint64_t site : kSiteBits;
  uint64_t kind : 3;
  /// The block barriers that the thread had passed.
  uint64_t epoch : kEpochBits;
  /// Its warp clock within that epoch.
  uint64_t tick : kTickBits;
  /// A hash of what was written, or 0.
  uint64_t value : 8;
};
static_assert(sizeof(Record) == 16);

constexpr bool writeSameValue(Record a, Record b) { return a.value != 0 && a.value == b.value; }

/// The first three are the kinds of core/schema/kinds.ts.
enum class Topic : uint8_t {
  Race,
  UnknownOrigin,
  IntraWarp,
  Unfollowed,
  Evicted,
  ClockFull,
  GridTooLarge,
  UnprobedCall
};

struct Message {
  Record mine;
  Record peer;
  uint64_t address;
  /// The x and y of the launch's shape, which turn a record's numbers back into indices.
  std::array<uint32_t, 2> grid;
  std::array<uint32_t, 2> block;
  uint32_t module;
  uint32_t kernel;
  Topic topic;
  uint8_t granule;
  bool shared;
  /// Written last.
  uint32_t ready;
};

inline constexpr uint32_t kMailboxSize = 4096;

/// Host memory that kernels write to. Each message is sent once, so it is never emptied.
struct Mailbox {
  uint32_t dropped;
  std::array<Message, kMailboxSize> messages;
};

/// What a block has done that may order its accesses with others'. Each is a launch and an epoch, and only grows, so
/// that blocks which share an entry can seem ordered but never unordered.
struct Fences {
  uint64_t releasedInBlock;
  uint64_t releasedInDevice;
  uint64_t acquired;
};

/// Launches whose blocks are still starting, and whose grid ids end alike.
struct OpenLaunches {
  /// Held while one is added.
  uint64_t lock;
  std::array<uint64_t, 7> entries;
};

/// Device memory that starts as zeros.
struct State {
  uint32_t messages;
  uint32_t launches;
  std::array<uint64_t, size_t{4} * kMailboxSize> reported;
  std::array<OpenLaunches, 1024> openLaunches;
  std::array<uint32_t, 4096> launchesOfKernel;
  /// Stand in for 16-byte atomics before sm_90.
  std::array<uint32_t, 1 << 16> locks;
  std::array<Fences, 1 << 16> fences;
};

/// Cells for 2^bits granules of global memory, and then for as many of shared memory.
struct Table {
  Record* records;
  uint32_t bits;
};
inline constexpr uint32_t kWatchesPerCell = 2;
inline constexpr uint32_t kShadowPerCell = 4;

constexpr uint64_t recordsIn(uint32_t bits, uint32_t perCell) { return uint64_t{2} * perCell << bits; }

struct Context {
  State* state;
  Mailbox* mailbox;
  const Offer* offers;
  Table watches;
  /// Has no records in `sample` mode.
  Table shadow;
  uint32_t mailboxSize;
  /// Where the detector backs off, it watches one in `rateMask + 1`.
  uint32_t rateMask;
  uint32_t delayNs;
  uint32_t seed;
  /// The fat binary, and the number of its sites that belong to device modules before this one.
  uint32_t module;
  uint32_t siteBase;
};

}  // namespace cusan::device
