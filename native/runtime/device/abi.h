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
///     U  kernel  frame  instruction  only-reads     an instruction with no probe: its kernel's site, and a text
///
/// The topic's number changes with this file's structures.
inline constexpr std::string_view kSitesTopic = "sites.4";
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

enum class Scope : uint8_t { Block, Cluster, Device };
inline constexpr uint32_t kScopes = 3;

/// The atomic ones are in the order of `Scope`. The system's scope counts as the device's. `Flag` is the shadow's own:
/// a volatile write that hands something over.
enum class Strength : uint8_t { Plain, Volatile, Flag, BlockAtomic, ClusterAtomic, Atomic };

/// The kind of an access: its strength, and in the lowest bit whether it writes.
constexpr uint32_t kindOf(Strength strength, bool writes) {
  return static_cast<uint32_t>(strength) << 1 | static_cast<uint32_t>(writes);
}
constexpr bool isWrite(uint32_t kind) { return (kind & 1) != 0; }
constexpr Strength strengthOf(uint32_t kind) { return static_cast<Strength>(kind >> 1); }
constexpr bool isAtomic(uint32_t kind) { return strengthOf(kind) >= Strength::BlockAtomic; }
constexpr Strength atomicIn(Scope scope) { return static_cast<Strength>(static_cast<uint32_t>(scope) + 3); }
/// For a kind that is not plain.
constexpr Scope scopeOf(uint32_t kind) { return isAtomic(kind) ? static_cast<Scope>((kind >> 1) - 3) : Scope::Device; }

/// Bits that a probe is told beside an access's kind, or beside a fence's scope.
inline constexpr uint32_t kKindMask = 15;
/// An atomic or volatile access whose result is used, or that acquires: it may be reading a flag.
inline constexpr uint32_t kObserves = 16;
/// A store or an exchange whose value the probe is given.
inline constexpr uint32_t kHasValue = 32;
inline constexpr uint32_t kAcquires = 64;
inline constexpr uint32_t kReleases = 128;
/// A compare-and-swap whose expected value the probe is given.
inline constexpr uint32_t kExpects = 256;
/// A fence with `sync_restrict`, which orders only shared memory.
inline constexpr uint32_t kSharedOnly = 512;
/// An atomic by which cooperative groups open the barrier of a tile of several warps.
inline constexpr uint32_t kOpensTile = 1024;
/// From here on, a plain read may have the number of its source: the pointer that it is based on, counted from 1.
inline constexpr unsigned kSourceShift = 12;
inline constexpr uint32_t kMostSources = 8;

/// On a stack of intervals. Each takes its operands and, but for `Write` and `End`, leaves a result.
enum class Operation : uint32_t {  // NOLINT(performance-enum-size): a step has no padding.
  End,
  Constant,
  /// The input whose index is the step's value. The sources are the first.
  Input,
  Truncate,
  /// Extends with zeros.
  Unsigned,
  /// The addresses of all the bytes that some instruction may write.
  Write,
  Add,
  Multiply,
  Divide,
  Remainder,
  Least,
  Greatest,
  Either,
  /// (start, stride, limit) How often `do … while ((counter += stride) < limit)` has gone round.
  Turns,
};

constexpr uint32_t operandsOf(Operation operation) {
  if (operation >= Operation::Add) return operation == Operation::Turns ? 3 : 2;
  return operation >= Operation::Truncate ? 1 : 0;
}

/// One of the steps by which a launch bounds its writes. Its arithmetic wraps at `bits`.
struct alignas(16) Step {
  int64_t value;
  Operation operation;
  uint32_t bits;
};
inline constexpr uint32_t kDeepestSteps = 12;

/// How the program learns that an asynchronous access has ended.
enum class Queue : uint8_t {
  /// The access is not asynchronous.
  None,
  /// Either side of a `cp.async`.
  Copies,
  /// What a bulk store reads, and what it writes. They are committed together.
  BulkReads,
  BulkWrites,
  /// What a `wgmma` reads.
  Matrix,
  /// Either side of a copy that completes on an `mbarrier`.
  Signalled,
};
inline constexpr uint32_t kQueues = 6;

/// What a thread is about to do, other than an access. Some have one or two operands.
enum class Sync : uint8_t {
  /// Writes memory in a way that has no probe.
  Unprobed,
  /// (lanes) A shuffle or a vote. The lanes' earlier reads have their values by then, but their writes may be under
  /// way.
  WarpExchange,
  /// (lanes)
  WarpBarrier,
  BlockBarrier,
  Exit,
  /// (offset) The thread looks up where cooperative groups keep those barriers in its block's shared memory.
  FindTiles,

  // A kernel with any of the rest has `Traits::synchronizes`.

  /// (scope, and kAcquires, kReleases and kSharedOnly)
  Fence,
  /// (number) A barrier with a count of threads.
  NamedArrive,
  NamedSync,
  /// (kReleases, unless it is relaxed)
  ClusterArrive,
  ClusterWait,
  /// (queue) Ends a group. `BulkWrites` stands for both of its queues.
  Commit,
  /// (queue, groups that may stay in flight) `BulkWrites` waits for `BulkReads` too.
  WaitForGroups,
  /// `griddepcontrol.wait`.
  WaitForPrimary,
  /// `griddepcontrol.launch_dependents`.
  Trigger,
  /// A call to code without probes, which may order anything with other such calls.
  Unknown,
};

/// What a thread does with an `mbarrier`. All are told before the instruction, but for the last two.
enum class BarrierStep : uint8_t {
  Init,
  Arrive,
  ArriveRelaxed,
  /// `cp.async.mbarrier.arrive`.
  CopiesArrive,
  /// After a wait that succeeded.
  Passed,
  PassedRelaxed,
};
constexpr bool isPassing(BarrierStep step) { return step >= BarrierStep::Passed; }
/// In place of the parity that a wait named.
inline constexpr uint32_t kUnknownParity = 2;

/// What is known of a whole kernel.
struct Traits {
  /// For global and shared memory: no access splits an aligned granule of 2^shift bytes.
  uint32_t globalShift : 3;
  uint32_t sharedShift : 3;
  uint32_t hasAtomics : 1;
  /// Whether it has a release, an acquire, an `mbarrier`, an asynchronous access, or a `Sync` from `Fence` on.
  uint32_t synchronizes : 1;
  /// Whether it has an access with `kObserves`.
  uint32_t hasFlags : 1;
  uint32_t site : 22;
  /// Whether it is known that none of its atomics is on shared memory.
  uint32_t hasNoSharedAtomics : 1 = 0;
};

/// The room that the pass leaves in a kernel's frame for a thread's state.
inline constexpr uint32_t kThreadBytes = 720;
inline constexpr uint32_t kBriefBytes = 48;
inline constexpr uint32_t kThreadAlignment = 16;

inline constexpr unsigned kLaunchBits = 26;
inline constexpr unsigned kBlockBits = 24;
inline constexpr unsigned kSiteBits = 18;
inline constexpr unsigned kEpochBits = 16;
inline constexpr unsigned kTickBits = 16;

/// One access to one granule. Read and written whole, so that whatever a table holds did happen.
struct alignas(16) Record {
  uint32_t launch : kLaunchBits;
  uint32_t kind : 32 - kLaunchBits;

  uint32_t block : kBlockBits;
  /// A hash of what was written, or 0.
  uint32_t value : 8;

  /// 0 in an empty record.
  uint32_t site : kSiteBits;
  uint32_t queue : 4;
  uint32_t thread : 10;

  /// The thread's own clock since its last block barrier, and how many of those it had passed. An asynchronous access
  /// keeps its group's number in these two, and a watchpoint its tag.
  uint32_t tick : kTickBits;
  uint32_t epoch : kEpochBits;
};
static_assert(sizeof(Record) == 16);

constexpr bool writeSameValue(Record a, Record b) { return a.value != 0 && a.value == b.value; }

/// The first three are the kinds of core/schema/kinds.ts. The rest are limits: each leaves a kernel's check incomplete.
enum class Topic : uint8_t {
  Race,
  UnknownOrigin,
  IntraWarp,
  /// The log of releases is full, or a search of it took too long.
  Unfollowed,
  ShadowFull,
  ClockFull,
  GridTooLarge,
  /// Or an instruction that has no probe.
  UnprobedCall,
  UnknownTensorMap,
  /// What ordered two accesses to global memory may have been a fence with `kSharedOnly`.
  RestrictedFence,
  /// Its tiles' barriers are in the program's own memory, where they cannot be told apart.
  UnknownTiles,
};

/// Why two accesses are not ordered, where more is known than that nothing stands between them.
enum class Cause : uint8_t {
  Unordered,
  /// The later thread saw the earlier one's release, and did not acquire it, or not widely enough.
  NoAcquire,
  /// The earlier thread released its access in a scope that leaves out the later one.
  NarrowRelease,
  /// The earlier access is asynchronous, and the later thread has not waited for it.
  InFlight,
  /// The earlier access is of the launch before, for which this dependent launch has not waited.
  BeforeWait,
  /// A lock ordered the two this time, and would not if the threads took it in the other order.
  LockOrder,
};

/// The x and y of a launch's shape, which turn a record's numbers back into indices.
struct Extents {
  std::array<uint32_t, 2> grid;
  std::array<uint32_t, 2> block;
};

struct Message {
  Record mine;
  Record peer;
  uint64_t address;
  Extents extents;
  uint32_t module;
  uint32_t kernel;
  /// The same for the peer. They differ only with `Cause::BeforeWait`.
  Extents peerExtents;
  uint32_t peerModule;
  uint32_t peerKernel;
  Topic topic;
  Cause cause;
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

/// Launches whose blocks are still starting, and whose grid ids end alike.
struct OpenLaunches {
  /// Held while one is added.
  uint64_t lock;
  std::array<uint64_t, 7> entries;
};

inline constexpr uint32_t kOpenBuckets = 1024;
inline constexpr uint32_t kJoinCounters = 32;

/// What a launch with a shadow leaves for its own threads, and for the launch that depends on it.
struct alignas(16) LaunchInfo {
  /// Where its part of the log begins.
  uint64_t logStart;
  uint32_t number;
  /// The launch that it may overlap until it waits, or 0.
  uint32_t primary;
  Extents extents;
  uint32_t module;
  Traits traits;
  /// Its blocks that have not triggered the next launch before their own wait.
  uint32_t lateBlocks;
  /// `State::pagesTaken` at its start.
  uint32_t pagesBefore;
  /// How many of the launches before it keep their pages.
  uint32_t spared;
};

/// Names a kernel on a device: its module, and its site there. Never 0.
constexpr uint64_t kernelKey(uint32_t module, uint32_t site) { return uint64_t{module} << 32 | site; }

/// A kernel's launches, in a table that is searched by `key`.
struct Tally {
  uint64_t key;
  uint32_t exact;
  uint32_t sampled;
  /// The number of its last launch, or 0 if that had no shadow.
  uint32_t last;
};

/// The launches of one kernel in one shape that were given a shadow, in `auto` mode.
struct alignas(16) Quota {
  uint64_t key;
  /// In the low half those that were opened, in the high half those of them whose blocks are still starting.
  uint64_t launches;
};

/// Says that all of a quota's launches have started. It is read and written whole.
struct alignas(8) SpentQuota {
  uint32_t key;
  /// The index of its kernel's tally.
  uint32_t tally;
};

/// Two kernels' keys. The host writes them before a programmatic dependent launch and clears `secondary` after it,
/// both in the launch's stream, in the entry `dependencyIndex(secondary)`.
struct Dependency {
  uint64_t secondary;
  uint64_t primary;
};
inline constexpr uint32_t kDependencies = 251;
constexpr uint32_t dependencyIndex(uint64_t secondary) { return secondary % kDependencies; }

/// The bytes from a source on that a launch does not write.
struct alignas(16) Unwritten {
  uint64_t source;
  uint64_t launch : kLaunchBits;
  uint64_t bytes : 64 - kLaunchBits;
};

/// Device memory that starts as zeros.
struct State {
  uint32_t messages;
  uint32_t launches;
  uint32_t pagesTaken;
  /// The nodes that were ever taken from the log.
  alignas(128) uint64_t logged;
  alignas(128) std::array<uint64_t, size_t{4} * kMailboxSize> reported;
  std::array<OpenLaunches, kOpenBuckets> openLaunches;
  /// For each entry of those, the blocks that have joined, by their number modulo 32. One counter could not keep up.
  std::array<std::array<uint32_t, size_t{8} * kOpenBuckets>, kJoinCounters> joined;
  std::array<LaunchInfo, 1 << 14> launchInfos;
  alignas(128) std::array<std::array<Unwritten, kMostSources>, 1 << 10> unwritten;
  std::array<Tally, 1 << 14> tallies;
  std::array<Quota, 1 << 16> quotas;
  /// Some of those, each a `SpentQuota`.
  std::array<uint64_t, 1 << 16> spentQuotas;
  std::array<Dependency, kDependencies> dependencies;
  /// Whether a running block has each of the places in the shadow that blocks reuse for their shared memory.
  std::array<uint32_t, 2048> berths;
  /// Stand in for 16-byte atomics before sm_90.
  std::array<uint32_t, 1 << 16> locks;
};

/// Cells for 2^bits granules of global memory, and then for as many of shared memory.
struct Watches {
  Record* records;
  uint32_t bits;
};
inline constexpr uint32_t kWatchesPerCell = 2;

constexpr uint64_t recordsOfWatches(uint32_t bits) { return uint64_t{2} * kWatchesPerCell << bits; }

/// A page has a record in each plane for each of 2^kPageBits granules.
inline constexpr unsigned kPageBits = 16;
inline constexpr uint32_t kPlanes = 3;

/// Says who has a page. Each fills a sector of the cache, which would otherwise hold a neighbour's from too early.
struct alignas(32) PageOwner {
  uint64_t entry;
};

/// Pages, which launches take as they touch memory.
struct Shadow {
  Record* records;
  PageOwner* directory;
  uint32_t pages;
};

struct Node;
inline constexpr uint32_t kNodeBytes = 64;
struct Tilings;

/// A ring of 2^bits nodes that tell who released and acquired what.
struct Log {
  Node* nodes;
  uint64_t* buckets;
  uint32_t bits;
};

/// `layOut` in layout.h fills in the shadow and the log. Each launch finds the cache of constants empty, so what every
/// block reads as it starts comes first, in one line.
struct alignas(64) Context {
  /// Null until the host has written the context.
  State* state;
  /// How many launches of each kernel and shape get the shadow, in `auto` mode. 0 for all.
  uint32_t exactLaunches;
  /// Where the detector backs off, it watches one in `rateMask + 1`.
  uint32_t rateMask;
  uint32_t seed;
  /// The fat binary, and the number of its sites that belong to device modules before this one.
  uint32_t module;
  uint32_t siteBase;
  uint32_t delayNs;
  /// Has no pages in `sample` mode.
  Shadow shadow;
  Mailbox* mailbox;
  const Offer* offers;
  const Tilings* tilings;
  Watches watches;
  Log log;
  uint32_t mailboxSize;
};

}  // namespace cusan::device
