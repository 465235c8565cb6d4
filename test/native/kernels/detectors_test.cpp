// Holds the kernel detector's device code against vector clocks, on seeded random launches. The argument names a
// property. Prints what went wrong, if anything.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <span>

#include "cpu.h"
#include "runtime/device/launches.h"
#include "runtime/device/shadow.h"
#include "runtime/device/watchpoints.h"

using namespace cusan::device;

namespace {

constexpr std::array<uint16_t, 5> kThreadsOfBlock = {0, 1, 2, 32, 33};
constexpr size_t kThreads = 3 * kThreadsOfBlock.size();
constexpr uint32_t kRead = kindOf(Strength::Plain, false);
constexpr uint32_t kWrite = kindOf(Strength::Plain, true);
constexpr uint32_t kLaunches = 3000;

uint32_t seed = 0;
std::array<uint32_t, 3> memory;

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("seed %u: %s\n", seed, what);
  std::exit(1);
}

/// One launch, played on a detector and on vector clocks. Each access is a site of its own.
class Launch {
 public:
  Launch(bool exact, Traits traits) : exact_(exact) {
    static uint32_t launches = 0;
    ++launches;
    for (size_t i = 0; i < kThreads; ++i) {
      const auto block = static_cast<uint32_t>(i / kThreadsOfBlock.size());
      threads[i].observed = kNothingObserved;
      threads[i].id = {launches, block, traits, 0, kThreadsOfBlock[i % kThreadsOfBlock.size()], exact, !exact, false};
    }
  }

  void access(size_t who, size_t cell, bool shared, uint32_t kind) {
    Thread& thread = threads[who];
    ++clocks_[who][who];
    const Event now{who, {cell, shared ? thread.id.block + 1 : 0}, kind, clocks_[who][who]};
    events_.push_back(now);
    const auto site = static_cast<uint32_t>(events_.size());
    for (uint32_t earlier = 1; earlier < site; ++earlier) {
      if (!isRace(events_[earlier - 1], now)) continue;
      races_.emplace(site, earlier);
      racyPlaces_.insert(now.place);
    }
    const Access probe{&memory[cell], shared ? 4 * cell : addressOf(&memory[cell], false), shared, site, kind, 0};
    exact_ ? shadow(thread, thread.id, probe) : watch(thread, probe);
  }

  void blockBarrier(uint32_t block) {
    for (Thread* thread : meet([&](Identity id) { return id.block == block; })) passBlockBarrier(*thread);
  }

  void warpBarrier(uint32_t block, uint32_t warp, uint32_t lanes) {
    const auto met = meet([&](Identity id) {
      return id.block == block && id.thread / kWarpSize == warp && (lanes >> id.thread % kWarpSize & 1) != 0;
    });
    Lanes before;
    for (const Thread* it : met) before.clocks.push_back(it->clocks[1]);
    for (Thread* it : met) {
      for (WarpClock& clock : it->clocks) cusan::device::meet(clock, lanes, before);
    }
  }

  void playRandomly(std::span<const uint32_t> kinds, bool partialWarps) {
    std::mt19937 random(seed);
    // Some launches keep to one warp or one block, where barriers matter most.
    const size_t crowd = std::array<size_t, 3>{3, 5, kThreads}[random() % 3];
    for (size_t steps = random() % 24; steps > 0; --steps) {
      const size_t who = random() % crowd;
      const Identity id = threads[who].id;
      const size_t choice = random() % (partialWarps ? 12 : 8);
      if (choice == 0) blockBarrier(id.block);
      if (choice == 1) warpBarrier(id.block, id.thread / kWarpSize, ~0U);
      if (choice >= 8) warpBarrier(id.block, id.thread / kWarpSize, random() % 8);
      if (choice > 1 && choice < 8)
        access(who, random() % memory.size(), random() % 4 == 0, kinds[random() % kinds.size()]);
    }
  }

  /// Ends the launch, and requires that all it reported are races. Returns how many places have one that it missed.
  size_t finish() {
    meet([](Identity) { return true; });
    for (const Message& message : Machine::current->take()) {
      require(races_.contains({message.mine.site, message.peer.site}), "reported a pair that does not race");
      racyPlaces_.erase(events_[message.mine.site - 1].place);
    }
    return racyPlaces_.size();
  }

  [[nodiscard]] size_t racyPlaces() const { return racyPlaces_.size(); }

  std::array<Thread, kThreads> threads{};

 private:
  using Place = std::pair<size_t, uint32_t>;
  struct Event {
    size_t who;
    Place place;
    uint32_t kind;
    uint32_t time;
  };

  [[nodiscard]] bool isRace(const Event& earlier, const Event& now) const {
    if (earlier.place != now.place || earlier.time <= clocks_[now.who][earlier.who]) return false;
    const bool oneBlock = threads[earlier.who].id.block == threads[now.who].id.block;
    const auto reaches = [&](uint32_t kind) {
      return oneBlock ? isAtomic(kind) : strengthOf(kind) == Strength::Atomic;
    };
    return (isWrite(earlier.kind) || isWrite(now.kind)) && !(reaches(earlier.kind) && reaches(now.kind));
  }

  template <typename Chosen>
  std::vector<Thread*> meet(Chosen chosen) {
    std::vector<Thread*> met;
    std::array<uint32_t, kThreads> joined{};
    for (size_t i = 0; i < kThreads; ++i) {
      if (!chosen(threads[i].id)) continue;
      met.push_back(&threads[i]);
      disarmAll(threads[i], false);
      for (size_t j = 0; j < kThreads; ++j) joined[j] = std::max(joined[j], clocks_[i][j]);
    }
    for (const Thread* thread : met) clocks_[thread - threads.data()] = joined;
    return met;
  }

  bool exact_;
  std::array<std::array<uint32_t, kThreads>, kThreads> clocks_{};
  std::vector<Event> events_;
  std::set<std::pair<uint32_t, uint32_t>> races_;
  std::set<Place> racyPlaces_;
};

constexpr Traits kPlain{2, 2, 0, 0, 0, 1};
constexpr Traits kWithAtomics{2, 2, 1, 0, 0, 1};
constexpr std::array kPlainKinds = {kRead, kRead, kRead, kWrite};
constexpr std::array kDeviceKinds = {kRead, kWrite, kindOf(Strength::Atomic, false), kindOf(Strength::Atomic, true)};
constexpr std::array kAllKinds = {kRead, kWrite, kindOf(Strength::Atomic, true), kindOf(Strength::BlockAtomic, true)};

/// The share of racy places that are found, with no false alarm.
double shareFound(bool exact, Traits traits, std::span<const uint32_t> kinds, bool partialWarps) {
  double racy = 0;
  double missed = 0;
  for (seed = 1; seed <= kLaunches; ++seed) {
    Launch launch(exact, traits);
    launch.playRandomly(kinds, partialWarps);
    racy += static_cast<double>(launch.racyPlaces());
    missed += static_cast<double>(launch.finish());
  }
  require(racy > kLaunches / 2.0, "too few launches race");
  return 1 - missed / racy;
}

void exactAgrees() {
  require(shareFound(true, kPlain, kPlainKinds, false) == 1, "missed a race of plain accesses");
  require(shareFound(true, kWithAtomics, kDeviceKinds, false) == 1, "missed a race with atomics");
  require(shareFound(true, kPlain, std::array{kWrite}, true) == 1, "missed a race of writes in partial warps");
  require(shareFound(true, kWithAtomics, kAllKinds, true) > 0.95, "missed too many races of partial warps and scopes");
}

void sampleAgrees() { require(shareFound(false, kWithAtomics, kAllKinds, true) > 0.8, "missed too many races"); }

void fencesAreNotGuessedAt() {
  for (seed = 0; seed < 8; ++seed) {
    const bool fences = (seed & 1) != 0;
    const bool deviceWide = (seed & 2) != 0;
    const bool looks = (seed & 4) != 0;
    Launch launch(true, {2, 2, 0, 1, 1, 1});
    launch.access(0, 0, false, kWrite);
    if (fences) passUnfollowed(launch.threads[0].id, deviceWide ? Sync::DeviceFence : Sync::BlockFence);
    passUnfollowed(launch.threads[kThreads - 1].id, Sync::DeviceFence);
    if (looks) acquire(launch.threads[kThreads - 1].id);
    launch.access(kThreads - 1, 0, false, kRead);
    const auto messages = Machine::current->take();
    const Topic expected = fences && deviceWide && looks ? Topic::Unfollowed : Topic::Race;
    require(messages.size() == 1 && messages[0].topic == expected, "misjudged a hand-over");
  }
}

void fallbacksAreWatched() {
  for (seed = 0; seed < 2; ++seed) {
    const Traits traits{2, 2, 1, 0, seed, 1};
    Launch launch(true, traits);
    launch.access(0, 0, false, kindOf(Strength::Atomic, true));
    if (traits.hasFlags) launch.threads[kThreads - 1].observed = addressOf(memory.data(), false);
    launch.access(kThreads - 1, 0, false, kWrite);
    const auto messages = Machine::current->take();
    require(messages.size() == 1 && messages[0].topic == (mayFallBack(traits) ? Topic::Unfollowed : Topic::Race),
            "left a pair to watchpoints that do not run");
  }
}

void sharedEvictionsAreTold() {
  Launch launch(true, kPlain);
  // It has the cells of block 0.
  launch.threads[kThreads - 1].id.block = 4096;
  launch.access(0, 0, true, kWrite);
  launch.access(kThreads - 1, 0, true, kWrite);
  require(Machine::current->take().empty(), "a block that may have ended was missed");
  launch.access(1, 0, true, kWrite);
  const auto messages = Machine::current->take();
  require(messages.size() == 1 && messages[0].topic == Topic::Evicted, "a running block lost its cell in silence");
}

void strangersAreNoticed() {
  for (const bool own : {false, true}) {
    Launch launch(false, kPlain);
    launch.access(0, 0, false, kRead);
    if (own) expectChange(launch.threads[0].watcher, memory.data(), sizeof(memory));
    ++memory[0];
    disarmAll(launch.threads[0], true);
    const auto messages = Machine::current->take();
    require(own ? messages.empty() : messages.size() == 1 && messages[0].topic == Topic::UnknownOrigin, "wrong origin");
  }
}

void keysDiffer() {
  constexpr uint32_t kBits = 17;
  std::mt19937_64 random(seed);
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> owners;
  for (int i = 0; i < 100'000; ++i) {
    // Whole tables apart, as they must be to share a cell.
    const uint64_t address = 0x7e0000000000 + (random() % (1 << 20) << kBits) + random() % 4 * 4;
    const Key key = keyOf({1, 0, kPlain, 0, 0, 1, 0, 0}, {nullptr, address, false, 1, kRead, 0}, kBits);
    require(key.cell <= largest(kBits), "a cell outside the table");
    require(owners.try_emplace({key.cell & largest(kBits - 2), key.tag}, address).first->second == address, "one key");
  }
}

void launchesDiffer() {
  std::mt19937 random(seed);
  std::set<uint32_t> numbers;
  struct Running {
    uint32_t blocks, started, number;
  };
  // Four graphs run again and again, each under one grid id, and their blocks start in any order. The ids end alike.
  std::array<Running, 4> graphs{};
  for (int step = 0; step < 20'000; ++step) {
    const uint32_t grid = random() % graphs.size();
    Running& it = graphs[grid];
    if (it.started == it.blocks) it = {static_cast<uint32_t>(1 + random() % 9), 0, 0};
    const uint32_t number = joinLaunch(grid << 10, it.blocks);
    require(it.started++ == 0 ? numbers.insert(number).second : number == it.number, "a wrong launch number");
    it.number = number;
  }
}

void recordsDoNotOutliveTheirNumber() {
  std::ranges::fill(Machine::current->shadow, Record{1, 0, 0, 0, 1, 0, 0, 0, 0});
  for (uint32_t launch = 0; launch < largest(kLaunchBits); ++launch) joinLaunch(launch, 1);
  require(std::ranges::all_of(Machine::current->shadow, [](Record it) { return it.site == 0; }), "a record is left");
}

void messagesAreFew() {
  Machine machine(4);
  const auto race = [](uint32_t site, uint32_t other, uint32_t block) {
    reportRace(kPlain, {1, 0, block, 0, site, kWrite, 0, 0, 0}, {1, 0, 0, 0, other, kWrite, 0, 0, 0}, 0, false);
  };
  for (uint32_t block = 1; block <= 1 << 20; ++block) race(1 + block % 2, 2 - block % 2, block);
  require(machine.state->messages == 1, "one race sent more than one message");
  for (uint32_t site = 3; site < 13; ++site) race(1, site, 1);
  require(machine.take().size() == 4 && machine.mailbox->dropped == 7, "dropped messages are miscounted");
}

}  // namespace

int main(int, char** arguments) {
  const Machine machine;
  const std::map<std::string_view, void (*)()> properties = {{"exact", exactAgrees},
                                                             {"sample", sampleAgrees},
                                                             {"fences", fencesAreNotGuessedAt},
                                                             {"fallback", fallbacksAreWatched},
                                                             {"eviction", sharedEvictionsAreTold},
                                                             {"origin", strangersAreNoticed},
                                                             {"keys", keysDiffer},
                                                             {"launches", launchesDiffer},
                                                             {"sweep", recordsDoNotOutliveTheirNumber},
                                                             {"messages", messagesAreFew}};
  properties.at(arguments[1])();
}
