// One launch, played on the detector and on vector clocks. Each access is a site of its own.
#pragma once

#include <deque>
#include <ranges>

#include "clocks.h"
#include "cpu.h"
#include "runtime/device/watchpoints.h"

namespace cusan::device {

inline constexpr std::array<uint32_t, 5> kThreadsOfBlock = {0, 1, 2, 32, 33};
inline constexpr size_t kPerBlock = kThreadsOfBlock.size();
inline constexpr size_t kThreads = 4 * kPerBlock;

inline constexpr uint32_t kRead = kindOf(Strength::Plain, false);
inline constexpr uint32_t kWrite = kindOf(Strength::Plain, true);
inline constexpr uint32_t kLoad = kindOf(Strength::Atomic, false) | kObserves;
inline constexpr uint32_t kStore = kindOf(Strength::Atomic, true);

inline constexpr Traits kPlain{2, 2, 0, 0, 0, 1};
inline constexpr Traits kWithAtomics{2, 2, 1, 0, 0, 1};
inline constexpr Traits kSynchronizing{2, 2, 1, 1, 1, 1};

inline std::array<uint32_t, 16> memory;
inline Place global(size_t cell) { return {reinterpret_cast<uintptr_t>(&memory[cell]), false, 0}; }
inline Place sharedOf(uint32_t block, size_t cell) { return {4 * cell, true, block}; }
constexpr uint32_t blockOf(size_t who) { return static_cast<uint32_t>(who / kPerBlock); }

enum class Mode : uint8_t { Exact, Sample };

class Launch {
 public:
  explicit Launch(Traits traits, Mode mode = Mode::Exact) : mode_(mode), clocks(blocks()) {
    Machine& machine = *Machine::current;
    Ticket ticket = 0;
    for (size_t who = 0; who < kThreads; ++who) {
      machine.block = blockOf(who);
      machine.thread = kThreadsOfBlock[who % kPerBlock];
      if (machine.thread == 0) ticket = joinBlock(threads[who], traits, 7);
      beginThread(threads[who], traits, ticket);
      if (machine.thread == 0 && traits.synchronizes != 0)
        barrier(threads[who], BarrierStep::Init, mbarrierOf(machine.block), 0);
    }
  }

  void access(size_t who, Place place, uint32_t how, uint32_t written = 0) {
    const uint32_t site = clocks.access(who, wordAt(place), how & kKindMask);
    if (mode_ == Mode::Sample) return watch(threads[who], {place, site, how, 0, Queue::None}, memory.data());
    if (strengthOf(how & kKindMask) != Strength::Plain) clocks.signal(who, wordAt(place), how);
    const bool isUsual = (how == kRead || how == kWrite) && (!place.shared || place.owner == blockOf(who));
    const Access made{place, site, how, 0, Queue::None};
    Thread& thread = threads[who];
    if (isUsual && seed % 2 == 0 && hasBrief(thread) &&
        accessBriefly<true, Kept::InThread>(thread, briefOf(thread), made))
      return;
    device::access(threads[who], place, 4, site, how, written);
    settle(threads[who]);
  }

  void fence(size_t who, Scope scope, uint32_t order = kAcquires | kReleases) {
    clocks.fence(who, scope, order);
    synchronize(threads[who], Sync::Fence, static_cast<uint32_t>(scope), order);
  }

  void blockBarrier(uint32_t block) {
    const auto met = meet([&](Identity id) { return id.block == block; });
    for (const size_t who : met) synchronize(threads[who], Sync::BlockBarrier, 0, 0);
    for (const size_t who : met) settle(threads[who]);
  }

  void warpBarrier(uint32_t block, uint32_t warp, uint32_t lanes) {
    const auto met = meet([&](Identity id) {
      return id.block == block && id.thread / kWarpSize == warp && (lanes >> id.thread % kWarpSize & 1) != 0;
    });
    if (met.empty()) return;
    Warp::run(met.size(), [&](size_t lane) { synchronize(threads[met[lane]], Sync::WarpBarrier, lanes, 0); });
  }

  /// A barrier at which `waiting` threads arrive and wait, and the `others` only arrive.
  void namedBarrier(const std::vector<size_t>& waiting, const std::vector<size_t>& others, uint32_t number) {
    View& brought = named_[{blockOf(waiting[0]), number}];
    for (const auto* group : {&others, &waiting}) {
      for (const size_t who : *group) {
        brought.join(clocks.viewOf(who));
        synchronize(threads[who], group == &waiting ? Sync::NamedSync : Sync::NamedArrive, number, 0);
      }
    }
    for (const size_t who : waiting) {
      clocks.viewOf(who).join(brought);
      settle(threads[who]);
    }
  }

  /// `order` is `kReleases`, or 0 for relaxed arrivals.
  void clusterBarrier(uint32_t cluster, uint32_t order = kReleases) {
    const auto met = std::views::iota(2 * kPerBlock * cluster, 2 * kPerBlock * (cluster + 1));
    View forAll;
    std::map<uint32_t, View> forBlock;
    for (const size_t who : met) {
      forAll.join(order != 0 ? clocks.viewOf(who) : clocks.fencedBy(who, Scope::Cluster));
      forBlock[blockOf(who)].join(clocks.fencedBy(who, Scope::Block));
      synchronize(threads[who], Sync::ClusterArrive, order, 0);
    }
    for (const size_t who : met) {
      clocks.viewOf(who).join(forAll);
      clocks.viewOf(who).join(forBlock[blockOf(who)]);
      synchronize(threads[who], Sync::ClusterWait, 0, 0);
      settle(threads[who]);
    }
  }

  // Each block has one mbarrier. A phase ends when some thread waits for it.

  void arrive(size_t who, uint32_t owner, BarrierStep step = BarrierStep::Arrive) {
    const Scope scope = owner == blockOf(who) ? Scope::Block : Scope::Cluster;
    mbarriers_[owner].open.join(step == BarrierStep::Arrive ? clocks.viewOf(who) : clocks.fencedBy(who, scope));
    barrier(threads[who], step, mbarrierOf(owner), 0);
  }

  void wait(size_t who, bool forOpenPhase, BarrierStep step = BarrierStep::Passed) {
    Mbarrier& it = mbarriers_[blockOf(who)];
    if (forOpenPhase) {
      it.closed = it.open;
      ++it.phases;
    }
    step == BarrierStep::Passed ? clocks.viewOf(who).join(it.closed) : clocks.see(who, it.closed);
    barrier(threads[who], step, mbarrierOf(blockOf(who)), (it.phases + 1) % 2);
  }

  void copy(size_t who, Place place, uint32_t kind, Queue queue) {
    Mbarrier& it = mbarriers_[blockOf(who)];
    View& done = queue == Queue::Signalled ? it.open : groups_[who].back();
    const uint32_t site = clocks.copy(who, wordAt(place), kind, done);
    if (queue == Queue::Signalled) done.join(clocks.viewOf(who));
    device::copy(threads[who], place, 4, site, kind, queue, mbarrierOf(blockOf(who)));
  }

  void commit(size_t who) {
    groups_[who].push_back(groups_[who].back());
    synchronize(threads[who], Sync::Commit, static_cast<uint32_t>(Queue::Copies), 0);
  }

  void waitForGroups(size_t who, uint32_t mayFly) {
    const std::deque<View>& groups = groups_[who];
    if (groups.size() > mayFly + 1) clocks.viewOf(who).join(groups[groups.size() - mayFly - 2]);
    synchronize(threads[who], Sync::WaitForGroups, static_cast<uint32_t>(Queue::Copies), mayFly);
  }

  /// It ends a group too.
  void copiesArrive(size_t who) {
    View& open = mbarriers_[blockOf(who)].open;
    open.join(groups_[who].back());
    open.join(clocks.viewOf(who));
    groups_[who].push_back(groups_[who].back());
    barrier(threads[who], BarrierStep::CopiesArrive, mbarrierOf(blockOf(who)), 0);
  }

  /// Ends the launch, and requires that all it reported are races. Returns how many words have one that it missed.
  size_t finish() {
    meet([](Identity) { return true; });
    auto missed = clocks.racyWords;
    for (const Message& message : Machine::current->take()) {
      require(message.topic <= Topic::IntraWarp, "gave up");
      require(clocks.races.contains({message.mine.site, message.peer.site}), "reported a pair that does not race");
      missed.erase(clocks.wordOf(message.mine.site));
    }
    return missed.size();
  }

 private:
  struct Mbarrier {
    View open;
    View closed;
    uint32_t phases = 0;
  };

  static std::vector<uint32_t> blocks() {
    std::vector<uint32_t> all(kThreads);
    for (size_t who = 0; who < kThreads; ++who) all[who] = blockOf(who);
    return all;
  }

  static Clocks::Word wordAt(Place place) { return {place.address, place.shared ? static_cast<int>(place.owner) : -1}; }
  static Place mbarrierOf(uint32_t block) { return sharedOf(block, 14); }

  template <typename Chosen>
  std::vector<size_t> meet(Chosen chosen) {
    std::vector<size_t> met;
    View joined;
    for (size_t who = 0; who < kThreads; ++who) {
      if (!chosen(threads[who].id)) continue;
      met.push_back(who);
      if (mode_ == Mode::Sample) disarmAll(threads[who], false);
      joined.join(clocks.viewOf(who));
    }
    for (const size_t who : met) clocks.viewOf(who) = joined;
    return met;
  }

  Mode mode_;
  std::map<std::pair<uint32_t, uint32_t>, View> named_;
  std::array<Mbarrier, 4> mbarriers_;
  /// Each thread's groups of copies. A group holds the earlier ones too, and the last is open.
  std::vector<std::deque<View>> groups_{kThreads, std::deque<View>(1)};

 public:
  Clocks clocks;
  std::array<Thread, kThreads> threads{};
};

}  // namespace cusan::device
