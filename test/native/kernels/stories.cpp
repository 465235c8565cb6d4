// Short launches whose one right verdict random ones would not show: causes, locks, and dependent launches.
#include <optional>

#include "cases.h"
#include "launch.h"

namespace cusan::device {
namespace {

/// The first threads of the first block, and of one in another cluster.
constexpr size_t kFirst = 0;
constexpr size_t kFar = 2 * kPerBlock;

/// The cause of the launch's one race, if it has any.
std::optional<Cause> verdict() {
  const auto messages = Machine::current->take();
  if (messages.empty()) return std::nullopt;
  require(messages.size() == 1 && messages[0].topic <= Topic::IntraWarp, "not one race");
  return messages[0].cause;
}

std::optional<Cause> handOver(std::optional<Scope> release, std::optional<Scope> acquire, uint32_t later = kRead) {
  Launch launch(kSynchronizing);
  launch.access(kFirst, global(0), kWrite);
  if (release) launch.fence(kFirst, *release);
  launch.access(kFirst, global(8), kStore);
  launch.access(kFar, global(8), kLoad);
  if (acquire) launch.fence(kFar, *acquire);
  launch.access(kFar, global(0), later);
  return verdict();
}

const Case causes("causes", [] {
  require(!handOver(Scope::Device, Scope::Device), "a hand-over with both fences");
  require(!handOver(Scope::Device, {}, kindOf(Strength::Volatile, false)), "a volatile read needs no acquire");
  require(handOver({}, Scope::Device) == Cause::Unordered, "no release");
  require(handOver(Scope::Cluster, Scope::Device) == Cause::NarrowRelease, "a narrow release");
  require(handOver(Scope::Device, {}) == Cause::NoAcquire, "no acquire");
  require(handOver(Scope::Device, Scope::Block) == Cause::NoAcquire, "a narrow acquire");
  Launch launch(kSynchronizing);
  launch.copy(kFirst, sharedOf(0, 0), kWrite, Queue::Copies);
  launch.access(kFirst, sharedOf(0, 0), kRead);
  require(verdict() == Cause::InFlight, "a copy in flight");
});

/// From the first block to the next, which is in its cluster. 0 stands for no fence.
void overRelaxedBarrier(Place place, Scope scope, uint32_t before, uint32_t after) {
  Launch launch(kSynchronizing);
  launch.access(kFirst, place, kWrite);
  if (before != 0) launch.fence(kFirst, scope, before);
  launch.arrive(kFirst, 1, BarrierStep::ArriveRelaxed);
  launch.wait(kPerBlock, true, BarrierStep::PassedRelaxed);
  if (after != 0) launch.fence(kPerBlock, Scope::Cluster, after);
  launch.access(kPerBlock, place, kRead);
}

const Case relaxed("relaxed", [] {
  const auto causeOf = [](Scope scope, uint32_t before, uint32_t after) {
    overRelaxedBarrier(global(0), scope, before, after);
    return verdict();
  };
  require(!causeOf(Scope::Cluster, kReleases, kAcquires), "both fences");
  require(causeOf(Scope::Cluster, kReleases, 0) == Cause::NoAcquire, "no fence after the wait");
  require(causeOf(Scope::Cluster, 0, kAcquires).has_value(), "no fence before the arrival");
  require(causeOf(Scope::Block, kReleases, kAcquires).has_value(), "a narrow fence before the arrival");
  overRelaxedBarrier(sharedOf(0, 0), Scope::Cluster, kReleases | kSharedOnly, kAcquires | kSharedOnly);
  require(!verdict(), "restricted fences order shared memory");
  overRelaxedBarrier(global(0), Scope::Cluster, kReleases | kSharedOnly, kAcquires);
  const auto messages = Machine::current->take();
  require(messages.size() == 1 && messages[0].topic == Topic::RestrictedFence, "and say nothing of global memory");
});

/// The first lanes of four warps, which pass barriers by the steps that cooperative groups take.
class Tiles {
 public:
  static constexpr uint32_t kStart = 64;

  explicit Tiles(bool areFound) {
    Machine& machine = *Machine::current;
    machine.shape = {{{1, 1}, {128, 1}}, 1, 256, 1};
    const Ticket ticket = joinBlock(warps_[0], kSynchronizing, 0);
    for (uint32_t warp = 0; warp < warps_.size(); ++warp) {
      machine.thread = warp * kWarpSize;
      beginThread(warps_[warp], kSynchronizing, ticket);
      if (areFound) synchronize(warps_[warp], Sync::FindTiles, kStart, 0);
    }
  }

  void touch(uint32_t warp, uint64_t offset, uint32_t how) {
    access(warps_[warp], {offset, true, 0}, 4, ++site_, how, 0);
    settle(warps_[warp]);
  }

  /// All tiles of two warps, or the one of four.
  void sync(uint32_t warps) {
    constexpr uint32_t kUpdate = kindOf(Strength::BlockAtomic, true);
    const uint32_t word = kStart + (warps == 2 ? 0 : 4);
    for (uint32_t warp = 0; warp < 4; ++warp) {
      touch(warp, word, kUpdate | kObserves | kAcquires | kReleases);
      Machine::current->words[word] |= 1U << warp;
    }
    for (uint32_t warp = warps - 1; warp < 4; warp += warps) touch(warp, word, kUpdate | kOpensTile);
    for (uint32_t warp = 0; warp < 4; ++warp) {
      if (warp % warps != warps - 1) touch(warp, word, kindOf(Strength::BlockAtomic, false) | kObserves | kAcquires);
    }
    Machine::current->words[word] = 0;
  }

 private:
  std::array<Thread, 4> warps_{};
  uint32_t site_ = 0;
};

const Case tiles("tiles", [] {
  for (seed = 0; seed < 32; ++seed) {
    const uint32_t writer = seed % 4;
    const uint32_t reader = seed / 4 % 4;
    const uint32_t warps = seed < 16 ? 2 : 4;
    Tiles block(true);
    block.touch(writer, 128, kWrite);
    block.sync(warps);
    block.touch(reader, 128, kRead);
    const auto expected = writer / warps == reader / warps ? std::nullopt : std::optional(Cause::Unordered);
    require(verdict() == expected, "a tile's barrier orders its own warps, and no others");
  }
  Tiles(false).sync(2);
  const auto messages = Machine::current->take();
  require(messages.size() == 1 && messages[0].topic == Topic::UnknownTiles, "barriers that were not found");
});

const Case volatiles("volatile", [] {
  for (seed = 0; seed < 3; ++seed) {
    Launch launch(kSynchronizing);
    launch.access(kFar, global(8), kStore);
    if (seed == 1) launch.fence(kFirst, Scope::Device);
    if (seed == 2) launch.access(kFirst, global(8), kStore | kObserves);
    launch.access(kFirst, global(8), kindOf(Strength::Volatile, true));
    require(verdict().has_value() == (seed == 0), "only a volatile write that is no flag races with an atomic one");
  }
});

/// What a thread does, in letters. T takes the lock, C takes it from another value, and L leaves it. F is a fence for
/// the device and f one for the block. w writes the data, r reads it, and q changes a queue's length.
void section(Launch& launch, size_t who, std::string_view steps) {
  uint32_t& word = Machine::current->words[global(8).address];
  for (const char step : steps) {
    if (step == 'T' || step == 'C') {
      launch.access(who, global(8), kStore | kObserves | kExpects, step == 'T' ? 0 : 2);
      word = 1;
    }
    if (step == 'L') {
      launch.access(who, global(8), kStore);
      word = 0;
    }
    if (step == 'F') launch.fence(who, Scope::Device);
    if (step == 'f') launch.fence(who, Scope::Block);
    if (step == 'w' || step == 'r') launch.access(who, global(0), step == 'w' ? kWrite : kRead);
    if (step == 'q') launch.access(who, global(1), kWrite);
  }
}

std::optional<Cause> inTurn(std::string_view first, std::string_view second) {
  Launch launch(kSynchronizing);
  section(launch, kFirst, first);
  section(launch, kFar, second);
  return verdict();
}

const Case locks("locks", [] {
  constexpr std::string_view kRight = "TFwFL";
  require(!inTurn(kRight, kRight), "a right lock");
  for (const char* wrong : {"TwFL", "TfwFL", "TFwL", "TFwfL", "TFFLw", "wTFFL"}) {
    require(inTurn(wrong, kRight).has_value() && inTurn(kRight, wrong).has_value(), wrong);
    ++seed;
  }
  require(inTurn("TwFL", kRight) == Cause::LockOrder, "the lucky order");
  require(!inTurn("wTFqFL", "TFqFLr") && !inTurn("wTFqFL", "TFrqFL"), "data that a queue hands over");
  require(!inTurn("TwFL", "CFwFL"), "a claim and then an update");
});

const Case chains("chains", [] {
  constexpr uint32_t kBlocks = 20'000;
  Machine& machine = *Machine::current;
  machine.shape = {{{kBlocks, 1}, {1, 1}}, kBlocks, 0, 1};
  const auto partial = [](uint32_t block) { return Place{4 * (uint64_t{block} + 16), false, 0}; };
  Thread thread{};
  for (machine.block = 0; machine.block < kBlocks; ++machine.block) {
    beginThread(thread, kSynchronizing, joinBlock(thread, kSynchronizing, 0));
    access(thread, partial(machine.block), 4, 1, kWrite, 0);
    if (machine.block != 7) synchronize(thread, Sync::Fence, static_cast<uint32_t>(Scope::Device), kReleases);
    access(thread, {}, 4, 2, kStore | kObserves, 0);
    settle(thread);
  }
  synchronize(thread, Sync::Fence, static_cast<uint32_t>(Scope::Device), kAcquires);
  for (uint32_t block = kBlocks; block-- > 0;) access(thread, partial(block), 4, 3 + block, kRead, 0);
  const auto messages = machine.take();
  require(messages.size() == 1 && messages[0].peer.block == 7, "the one block without a fence");
});

const Case crowds("crowds", [] {
  constexpr uint32_t kCrowd = 500;
  Machine& machine = *Machine::current;
  machine.shape = {{{kCrowd, 1}, {1, 1}}, kCrowd, 0, 1};
  std::vector<Thread> threads(kCrowd);
  for (machine.block = 0; machine.block < kCrowd; ++machine.block) {
    beginThread(threads[machine.block], kSynchronizing, joinBlock(threads[0], kSynchronizing, 0));
  }
  const auto touch = [&](uint32_t who, uint64_t word, uint32_t how) {
    access(threads[who], {4 * word, false, 0}, 4, 1 + static_cast<uint32_t>(word), how, 0);
    settle(threads[who]);
  };
  // The first two write and release. All the rest acquire something, the third from the first, and then report in.
  for (uint32_t who = 0; who < 2; ++who) {
    touch(who, who, kWrite);
    touch(who, 10 + who, kStore | kReleases);
  }
  touch(3, 12, kStore | kReleases);
  for (uint32_t who = 2; who < kCrowd; ++who) touch(who, who == 2 ? 10 : 12, kLoad | kAcquires);
  for (uint32_t who = 2; who < kCrowd; ++who) touch(who, 13, kStore | kReleases);
  touch(kCrowd - 1, 13, kLoad | kAcquires);
  touch(kCrowd - 1, 0, kRead);
  require(!verdict(), "lost the one way through a crowd");
  touch(kCrowd - 1, 1, kRead);
  require(verdict().has_value(), "found a way that is not there");
});

const Case fullLog("full-log", [] {
  Launch launch(kSynchronizing);
  launch.access(kFirst, global(0), kWrite);
  Machine::current->state->logged += uint64_t{1} << Machine::current->context.log.bits;
  launch.access(kFirst, global(8), kStore | kReleases);
  launch.access(kFar, global(8), kLoad | kAcquires);
  launch.access(kFar, global(0), kRead);
  const auto messages = Machine::current->take();
  require(messages.size() == 1 && messages[0].topic == Topic::Unfollowed, "judged without the log");
});

const Case dependent("dependent", [] {
  Traits secondary = kSynchronizing;
  secondary.site = 2;
  secondary.globalShift = 0;
  Dependency& dependency = Machine::current->state->dependencies[dependencyIndex(kernelKey(0, 2))];
  for (seed = 0; seed < 5; ++seed) {
    Launch(kPlain).access(kFirst, global(0), kWrite);
    dependency = {seed == 0 ? 0 : kernelKey(0, 2), kernelKey(0, kPlain.site)};
    Launch launch(secondary);
    if (seed >= 2) synchronize(launch.threads[seed == 2 ? kFirst : kFirst + 1], Sync::WaitForPrimary, 0, 0);
    if (seed == 3) launch.blockBarrier(0);
    launch.access(kFirst, global(1), kRead);
    launch.access(kFirst, global(0), kRead);
    require((verdict() == Cause::BeforeWait) == (seed == 1 || seed == 4), "only an access before the wait races");
  }
});

const Case twoAhead("two-ahead", [] {
  const auto dependOn = [](uint32_t site) {
    Traits traits = kSynchronizing;
    traits.site = site + 1;
    Machine::current->state->dependencies[dependencyIndex(kernelKey(0, site + 1))] = {kernelKey(0, site + 1),
                                                                                      kernelKey(0, site)};
    return traits;
  };
  for (seed = 0; seed < 2; ++seed) {
    Launch(kPlain).access(kFirst, global(0), kWrite);
    Launch middle(dependOn(kPlain.site));
    if (seed == 1) synchronize(middle.threads[kFar], Sync::WaitForPrimary, 0, 0);
    for (size_t who = 0; who < kThreads; who += kPerBlock) synchronize(middle.threads[who], Sync::Trigger, 0, 0);
    Launch(dependOn(kPlain.site + 1)).access(kFirst, global(0), kRead);
    require(verdict().has_value() == (seed == 0), "one block that waits before it triggers orders the first launch");
  }
});

}  // namespace
}  // namespace cusan::device
