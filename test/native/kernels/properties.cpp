// Holds the detectors against vector clocks, on seeded random launches.
#include <random>
#include <span>

#include "cases.h"
#include "launch.h"

namespace cusan::device {
namespace {

constexpr uint32_t kLaunches = 3000;

constexpr std::array kPlainKinds = {kRead, kRead, kRead, kWrite};
constexpr std::array kDeviceKinds = {kRead, kWrite, kindOf(Strength::Atomic, false), kStore};
constexpr std::array kAllKinds = {kRead, kWrite, kStore, kindOf(Strength::BlockAtomic, true),
                                  kindOf(Strength::ClusterAtomic, true)};

struct Shares {
  double found;
  /// Conflicts that only the log can order, for each launch.
  double ordered;
};

/// Plays many launches, none of which may have a false alarm.
Shares play(Traits traits, Mode mode, const std::function<void(Launch&, std::mt19937&)>& script) {
  double racy = 0;
  double missed = 0;
  double ordered = 0;
  for (seed = 1; seed <= kLaunches; ++seed) {
    Launch launch(traits, mode);
    std::mt19937 random(seed);
    script(launch, random);
    racy += static_cast<double>(launch.clocks.racyWords.size());
    ordered += static_cast<double>(launch.clocks.orderedConflicts);
    missed += static_cast<double>(launch.finish());
  }
  require(racy > kLaunches / 4.0, "too few launches race");
  return {1 - (missed / racy), ordered / kLaunches};
}

double shareWithBarriers(Mode mode, Traits traits, std::span<const uint32_t> kinds, bool partialWarps) {
  const auto script = [&](Launch& launch, std::mt19937& random) {
    // Some launches keep to one warp or one block, where barriers matter most.
    const size_t crowd = std::array<size_t, 3>{3, kPerBlock, kThreads}[random() % 3];
    for (size_t steps = random() % 24; steps > 0; --steps) {
      const size_t who = random() % crowd;
      const Identity id = launch.threads[who].id;
      const size_t choice = random() % (partialWarps ? 12 : 8);
      const Place place = random() % 4 == 0 ? sharedOf(id.block, random() % 3) : global(random() % 3);
      if (choice == 0) launch.blockBarrier(id.block);
      if (choice == 1) launch.warpBarrier(id.block, id.thread / kWarpSize, ~0U);
      if (choice >= 8) launch.warpBarrier(id.block, id.thread / kWarpSize, random() % 8);
      const uint32_t kind = kinds[random() % kinds.size()];
      const bool isPromisedAway = place.shared && isAtomic(kind) && traits.hasNoSharedAtomics != 0;
      if (choice > 1 && choice < 8 && !isPromisedAway) launch.access(who, place, kind);
    }
  };
  return play(traits, mode, script).found;
}

/// Threads pass words on through flags and barriers, mostly rightly, so that chains grow long before one breaks.
class Relay {
 public:
  Relay(Launch& launch, std::mt19937& random, size_t mostReaders)
      : launch_(launch), random_(random), mostReaders_(mostReaders) {
    const size_t crowd = std::array<size_t, 4>{3, kPerBlock, 2 * kPerBlock, kThreads}[random() % 4];
    size_t holder = 0;
    for (size_t steps = 2 + (random() % 14); steps > 0; --steps) {
      const size_t next = random() % crowd;
      if (chance(70)) touch(holder);
      if (chance(3)) touch(random() % crowd);
      if (chance(20)) disturb(random() % crowd);
      handOver(holder, next);
      holder = next;
    }
    touch(holder);
  }

 private:
  bool chance(uint32_t percent) { return random_() % 100 < percent; }

  Scope scopeFor(size_t from, size_t to) {
    const auto needed = static_cast<uint32_t>(scopeBetween(blockOf(from), blockOf(to)));
    return static_cast<Scope>(chance(4) ? random_() % kScopes : needed + (random_() % (kScopes - needed)));
  }

  void touch(size_t who) {
    const size_t cell = random_() % 3;
    const Place place = cell == 2 && blockOf(who) < 2 ? sharedOf(1, 0) : global(cell);
    const bool isAsynchronous = chance(25);
    // An asynchronous read takes a place of its own.
    std::set<size_t> readers = readers_[place.address];
    readers.insert(isAsynchronous ? kThreads + random_() : who);
    const uint32_t kind = chance(50) && readers.size() <= mostReaders_ ? kRead : kWrite;
    readers_[place.address] = kind == kRead ? readers : std::set<size_t>{};
    if (!isAsynchronous) return launch_.access(who, place, kind);
    const Queue queue = chance(60) ? Queue::Copies : Queue::Signalled;
    launch_.copy(who, place, kind, queue);
    if (queue == Queue::Copies && chance(70)) {
      const uint32_t later = random_() % 3;
      for (uint32_t group = chance(95) ? 0 : 1; group <= later; ++group) launch_.commit(who);
      return launch_.waitForGroups(who, later);
    }
    if (queue == Queue::Copies) launch_.copiesArrive(who);
    wait(who);
  }

  void wait(size_t who) {
    const bool isRelaxed = chance(30);
    launch_.wait(who, chance(95), isRelaxed ? BarrierStep::PassedRelaxed : BarrierStep::Passed);
    if (isRelaxed && chance(80)) launch_.fence(who, anyScope(), chance(90) ? kAcquires : kReleases);
  }

  /// Whether an arrival is to be relaxed. It then mostly has a fence before it.
  bool relaxes(size_t who) {
    if (!chance(30)) return false;
    if (chance(90)) launch_.fence(who, anyScope(), chance(90) ? kReleases : kAcquires);
    return true;
  }

  Scope anyScope() { return static_cast<Scope>(random_() % kScopes); }

  void disturb(size_t who) {
    const size_t choice = random_() % 4;
    if (choice == 0) launch_.fence(who, anyScope());
    if (choice == 1) launch_.access(who, global(8 + (random_() % 2)), chance(50) ? kLoad : kStore);
    if (choice == 2) launch_.arrive(who, blockOf(who));
    if (choice == 3) launch_.wait(who, false);
  }

  void handOver(size_t from, size_t to) {
    const uint32_t block = blockOf(from);
    const uint32_t lane = launch_.threads[from].id.thread;
    const size_t choice = random_() % 12;
    const bool isNear = scopeBetween(block, blockOf(to)) != Scope::Device || chance(5);
    const bool isInBlock = block == blockOf(to);
    if (choice == 0 && isInBlock) return launch_.blockBarrier(block);
    if (choice == 1 && isInBlock) return launch_.warpBarrier(block, lane / kWarpSize, ~0U);
    if (choice == 2 && isInBlock && from != to) return launch_.namedBarrier({to}, {from}, random_() % 2);
    if (choice == 3 && isNear) return launch_.clusterBarrier(block / 2, relaxes(from) ? 0 : kReleases);
    if (choice == 4 && isNear) {
      launch_.arrive(from, blockOf(to), relaxes(from) ? BarrierStep::ArriveRelaxed : BarrierStep::Arrive);
      return wait(to);
    }
    // Another thread of the block may stand in for either side.
    const size_t sender = chance(20) ? (block * kPerBlock) + (random_() % kPerBlock) : from;
    const size_t receiver = chance(20) ? (blockOf(to) * kPerBlock) + (random_() % kPerBlock) : to;
    if (sender != from) meet(from, sender);
    throughFlag(sender, receiver, to);
  }

  void meet(size_t one, size_t other) {
    const uint32_t warp = launch_.threads[one].id.thread / kWarpSize;
    const bool isOneWarp = warp == launch_.threads[other].id.thread / kWarpSize;
    isOneWarp&& chance(70) ? launch_.warpBarrier(blockOf(one), warp, ~0U) : launch_.blockBarrier(blockOf(one));
  }

  void throughFlag(size_t from, size_t receiver, size_t to) {
    // Each scope has flags of its own, so that flags seldom race themselves.
    const Scope scope = scopeFor(from, receiver);
    const size_t group = scope == Scope::Device ? random_() % 2 : 2 + static_cast<size_t>(scope);
    const Place flag = global(8 + group);
    const bool releases = chance(40);
    const bool acquires = chance(40);
    if (!releases && chance(96))
      launch_.fence(from, scopeFor(from, receiver), chance(70) ? kAcquires | kReleases : kReleases);
    launch_.access(from, flag, kindOf(atomicIn(scope), true) | (releases ? kReleases : 0));
    launch_.access(receiver, flag, kindOf(atomicIn(scope), false) | kObserves | (acquires ? kAcquires : 0));
    const bool fencesFirst = chance(50);
    if (receiver != to && !fencesFirst) meet(receiver, to);
    if (!acquires && chance(96))
      launch_.fence(fencesFirst ? receiver : to, scopeFor(from, receiver),
                    chance(70) ? kAcquires | kReleases : kAcquires);
    if (receiver != to && fencesFirst) meet(receiver, to);
  }

  Launch& launch_;
  std::mt19937& random_;
  size_t mostReaders_;
  std::map<uint64_t, std::set<size_t>> readers_;
};

/// Of the words that are no flags.
Shares sharesWithReleases(size_t mostReaders) {
  return play(kSynchronizing, Mode::Exact, [&](Launch& launch, std::mt19937& random) {
    const Relay relay(launch, random, mostReaders);
    std::erase_if(launch.clocks.racyWords, [](const Clocks::Word& word) { return word.first >= global(8).address; });
  });
}

const Case barriers("barriers", [] {
  const auto exact = [](auto... rest) { return shareWithBarriers(Mode::Exact, rest...); };
  require(exact(kPlain, kPlainKinds, false) == 1, "missed a race of plain accesses");
  require(exact(kWithAtomics, kDeviceKinds, false) == 1, "missed a race with atomics");
  require(exact(Traits{2, 2, 1, 0, 0, 1, 1}, kDeviceKinds, false) == 1, "missed a race beside global atomics");
  require(exact(kSynchronizing, kDeviceKinds, false) == 1, "missed a race in a kernel that synchronizes");
  require(exact(kPlain, std::array{kWrite}, true) == 1, "missed a race of writes in partial warps");
  require(exact(kWithAtomics, kAllKinds, true) > 0.95, "missed too many races of partial warps and scopes");
});

const Case releases("releases", [] {
  const Shares few = sharesWithReleases(2);
  require(few.ordered > 2, "too few conflicts are ordered by releases");
  require(few.found == 1, "missed a race of a word with two readers between writes");
  require(sharesWithReleases(kThreads).found > 0.97, "missed too many races of words with many readers");
});

const Case sample("sample", [] {
  require(shareWithBarriers(Mode::Sample, kWithAtomics, kAllKinds, true) > 0.8, "missed too many races");
});

}  // namespace
}  // namespace cusan::device
