// The device's tables: pages, launches, quotas, watchpoints and messages.
#include <random>
#include <span>

#include "cases.h"
#include "launch.h"

namespace cusan::device {
namespace {

const Case pages("pages", [] {
  const uint32_t count = Machine::current->context.shadow.pages;
  for (seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    Launch launch(kPlain);
    std::vector<Place> places(count / 2);
    for (Place& place : places) place = {(random() % (1 << 28)) << 18, false, 0};
    for (const size_t who : {size_t{0}, kThreads - 1}) {
      for (const Place place : places) launch.access(who, place, kWrite);
    }
    require(launch.finish() == 0, "arrays far apart lost their records");
  }
  Launch launch(kPlain);
  for (uint64_t page = 0; page <= count; ++page) launch.access(0, {page << 18, false, 0}, kWrite);
  const auto messages = Machine::current->take();
  require(messages.size() == 1 && messages[0].topic == Topic::ShadowFull, "outgrew the shadow in silence");
});

const Case overlap("overlap", [] {
  const Machine machine(size_t{512} << 20);
  const uint32_t count = machine.context.shadow.pages;
  for (seed = 0; seed < 50; ++seed) {
    // Enough launches without a page that no large one is recent.
    for (int i = 0; i < 300; ++i) Launch{kPlain};
    Launch early(kPlain);
    early.access(0, global(0), kWrite);
    Launch late(kPlain);
    for (uint64_t page = 0; page < count / 2; ++page) late.access(0, {page << 20, false, 0}, kWrite);
    early.access(kThreads - 1, global(0), kWrite);
    require(early.finish() == 0, "a launch lost its page to one beside it");
  }
});

const Case unwritten("unwritten", [] {
  const auto address = [](size_t cell) { return static_cast<int64_t>(global(cell).address); };
  // Cells 4 and 5 may be written.
  const std::array<Step, 5> steps = {{{address(4), Operation::Constant, 64},
                                      {address(6) - 1, Operation::Constant, 64},
                                      {0, Operation::Either, 64},
                                      {0, Operation::Write, 64},
                                      {0, Operation::End, 0}}};
  const std::array sources = {address(1), address(5), address(6)};
  // The test writes what it said that it would not, to see whether the read has left a record.
  const auto isRecorded = [&](uint32_t source, size_t cell, uint64_t size, bool isBounded) {
    Launch launch(kPlain);
    Thread& reader = launch.threads[0];
    require(lacksBounds(reader, reader.id.launch), "has the bounds of an earlier launch");
    if (isBounded) boundWrites(reader, reader.id.launch, steps.data(), sources.data(), sources.size());
    require(lacksBounds(reader, reader.id.launch) != isBounded, "bounds its writes again");
    access(reader, global(cell), size, 1, kRead | source << kSourceShift, 0);
    access(launch.threads[kThreads - 1], global(cell), size, 2, kWrite, 0);
    return !Machine::current->take().empty();
  };
  require(!isRecorded(1, 1, 4, true) && !isRecorded(1, 2, 8, true), "recorded a read below the writes");
  require(!isRecorded(3, 9, 4, true), "recorded a read above the writes");
  require(isRecorded(3, 9, 4, false), "trusted the bounds of an earlier launch");
  require(isRecorded(1, 3, 8, true) && isRecorded(1, 5, 4, true), "lost a read that reaches the writes");
  require(isRecorded(2, 5, 4, true) && isRecorded(3, 5, 4, true), "lost a read of what may be written");
});

const Case berths("berths", [] {
  Machine& machine = *Machine::current;
  machine.shape = {{{3 * kBerths, 1}, {64, 1}}, uint64_t{3} * kBerths, 64, 1};
  const auto start = [&](uint32_t block) {
    std::array<Thread, 2> pair{};
    machine.block = block;
    const Ticket ticket = joinBlock(pair[0], kPlain, 0);
    for (machine.thread = 0; machine.thread < 2; ++machine.thread) beginThread(pair[machine.thread], kPlain, ticket);
    access(pair[0], sharedOf(block, 0), 4, 1, kWrite, 0);
    return pair;
  };
  auto slow = start(0);
  start(kBerths);
  require(machine.take().empty(), "two blocks' shared memory is one");
  access(slow[1], sharedOf(0, 0), 4, 2, kRead, 0);
  require(machine.take().size() == 1, "a running block lost its cells");
  synchronize(slow[0], Sync::Exit, 0, 0);
  require(start(2 * kBerths)[0].id.berthed != 0 && machine.take().empty(), "the cells of a block that has ended");
});

/// Four graphs run again and again, each under one grid id, and their blocks start in any order. The ids end alike.
/// Returns how many launches of each size had the shadow.
std::map<uint32_t, uint32_t> runGraphs() {
  struct Running {
    uint32_t blocks, started;
    Ticket ticket;
  };
  Machine& machine = *Machine::current;
  std::mt19937 random(seed);
  std::set<Ticket> tickets;
  std::map<uint32_t, uint32_t> exact;
  std::array<Running, 4> graphs{};
  Thread thread{};
  uint32_t launches = 0;
  for (int step = 0; step < 20'000; ++step) {
    const uint32_t grid = random() % graphs.size();
    Running& it = graphs[grid];
    if (it.started == it.blocks) it = {static_cast<uint32_t>(1 + (random() % 3 == 0 ? 70 : random() % 9)), 0, 0};
    machine.shape.blocks = machine.shape.extents.grid[0] = it.blocks;
    machine.block = it.started++;
    uint32_t tally = 0;
    const bool isSpent = isQuotaSpent(machine.context, kPlain.site, tally);
    const Ticket ticket = isSpent ? 0 : findLaunch(machine.context, kPlain, grid << 10, Start::Entry, Asking::Only);
    require(ticket == 0 || joinBlock(thread, kPlain, grid << 10) == ticket, "another ticket than it was promised");
    if (ticket == 0 && machine.block == 0)
      isSpent ? addSampledLaunch(machine.state->tallies[tally]) : countAsSampled(thread, kPlain);
    require(machine.block == 0 ? ticket == 0 || tickets.insert(ticket).second : ticket == it.ticket, "a wrong ticket");
    it.ticket = ticket;
    launches += machine.block == 0 ? 1 : 0;
    exact[it.blocks] += machine.block == 0 && ticket != 0 ? 1 : 0;
  }
  const Tally& tally = *tallyOf(machine.context, kPlain);
  require(tally.exact == tickets.size() && tally.sampled == launches - tickets.size(), "launches are miscounted");
  return exact;
}

const Case launches("launches", [] {
  runGraphs();
  require(tallyOf(Machine::current->context, kPlain)->sampled == 0, "a launch without the shadow");
});

const Case quotas("quotas", [] {
  Machine::current->context.exactLaunches = 4;
  for (const auto& [blocks, exact] : runGraphs()) require(exact == 4, "not the first four of a shape");
});

const Case sweep("sweep", [] {
  const Machine machine(kSmallestShadow);
  const Shadow shadow = machine.context.shadow;
  const std::span records(shadow.records, size_t{shadow.pages} * kPlanes * kPlaneSize);
  Record old{};
  old.launch = old.site = 1;
  std::ranges::fill(records, old);
  for (uint32_t number = 2; number <= largest(kLaunchBits); ++number) sweepShadow(shadow, number);
  require(std::ranges::all_of(records, [](Record it) { return it.site == 0; }), "a record is left");
});

const Case origin("origin", [] {
  for (const bool own : {false, true}) {
    Launch launch(kPlain, Mode::Sample);
    launch.access(0, global(0), kRead);
    if (own) expectChange(launch.threads[0].watcher, memory.data(), sizeof(memory));
    ++memory[0];
    disarmAll(launch.threads[0], true);
    const auto messages = Machine::current->take();
    require(own ? messages.empty() : messages.size() == 1 && messages[0].topic == Topic::UnknownOrigin, "wrong origin");
  }
});

const Case messages("messages", [] {
  Machine& machine = *Machine::current;
  machine.context.mailboxSize = 4;
  Thread thread{};
  const auto race = [&](uint32_t site, uint32_t other, uint32_t block) {
    Conflict conflict{};
    conflict.mine.site = site;
    conflict.mine.block = block;
    conflict.peer.site = other;
    reportRace(thread, conflict);
  };
  for (uint32_t block = 1; block <= 1 << 20; ++block) race(1 + (block % 2), 2 - (block % 2), block);
  require(machine.state->messages == 1, "one race sent more than one message");
  for (uint32_t site = 3; site < 13; ++site) race(1, site, 1);
  require(machine.take().size() == 4 && machine.mailbox->dropped == 7, "dropped messages are miscounted");
});

}  // namespace
}  // namespace cusan::device
