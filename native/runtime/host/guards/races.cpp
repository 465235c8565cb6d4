#include "runtime/host/guards/races.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "runtime/host/engine_view.h"
#include "runtime/host/guards/spare_stack.h"
#include "runtime/host/guards/state.h"
#include "runtime/report/frame_rule.h"
#include "runtime/report/interned.h"
#include "runtime/report/modules.h"
#include "runtime/report/races.h"
#include "runtime/report/symbolize.h"

namespace cusan::guards {
namespace {

/// After this many racing accesses the guard of a piece of work comes down, or a loop over it would take hours.
constexpr uint32_t kMostRaces = 8;

struct Clash {
  Region work;
  Direction direction;
  uint32_t operation;
  Moment moment;
  Allocation allocation;
  /// The host's side.
  Operand operand;
  Range overlap;
};
using Races = Few<Clash, 4>;

void findRaces(const Region& region, Operand operand, Races& races) {
  const Hold hold;
  hold->pending.near(region.hull(), [&](const Access& work) {
    if (races.full() || !work.isConcurrent(thisThread.turn) || !conflict(work.direction, operand.direction)) return;
    const auto overlap = work.region.overlap(region);
    if (!overlap || (operand.vector && !work.region.dense() && overlap->begin != operand.range.begin)) return;
    const Allocation& allocation = hold->areaAt(work.region.hull().begin)->allocation;
    races.add() = {work.region, work.direction, work.operation, work.moment, allocation, operand, *overlap};
  });
}

/// The driver, NCCL and MPI work on pending buffers from threads of their own, and in calls that we do not intercept.
bool isLibrarys(const Stack& stack) {
  constexpr std::array<std::string_view, 10> kLibraries = {"libcuda.so", "libnccl", "libmpi.",   "libmpich", "libmpi_",
                                                           "libopen-",   "mca_",    "libfabric", "libucp.",  "libuct"};
  return thisThread.turn == nullptr && std::ranges::any_of(stack.pcs, [&](uintptr_t pc) {
           const std::string_view name = moduleOf(pc - 1).name();
           return std::ranges::any_of(kLibraries, [&](std::string_view it) { return name.starts_with(it); });
         });
}

/// libc's functions that search and compare load whole vectors, before their bytes and well past them.
bool mayReadAstray(uintptr_t pc) {
  if (!moduleOf(pc).name().starts_with("libc.so") && !moduleOf(pc).name().starts_with("libc-")) return false;
  // The variants of memmove start with a few instructions of their own, and go on in the next one.
  constexpr uintptr_t kPrelude = 512;
  const uintptr_t function = FrameRule::startOfFunction(pc);
  const auto isIn = [&](auto* copier) { return function - reinterpret_cast<uintptr_t>(copier) < kPrelude; };
  return !isIn(&std::memcpy) && !isIn(&std::memmove);
}

/// Whether such a function, to make this load, must have been given some of the work's bytes.
bool isSurelyMeant(const Clash& race, const Instruction& instruction) {
  constexpr uintptr_t kPast = 256, kBefore = 64;
  const uintptr_t address = race.operand.range.begin;
  const Range page = pageOf(address);
  const auto row = race.work.rowFrom(address);
  if (!row || row->begin > address) return false;
  // Near the end of a page they round their argument down.
  if (instruction.atArgument && address + kPast < page.end) return true;
  return row->begin <= std::max(page.begin, address - kPast) && row->end >= address + kBefore;
}

/// The same for the instructions of one line, and for all the ways through memcpy.
uint64_t placeOf(const Stack& stack) {
  ReportStack wanted;
  wanted.captured = &stack;
  static ShownFrames frames;
  frames.clear();
  showFrames(wanted, frames);
  uint64_t place = 0;
  for (const Frame& frame : frames) {
    if (!isLibraryModule(frame.module)) place = mix(mix(mix(place, frame.file), frame.function), frame.line);
  }
  return place;
}

int numberOfThisThread() {
  static constinit std::atomic<int> threads = 0;
  [[gnu::tls_model("initial-exec")]] static thread_local int number = 0;
  if (number == 0 && syscall(SYS_gettid) != getpid()) number = ++threads;
  return number;
}

constinit Interned<bool, 1 << 14> reported;

/// On the spare stack, which only one thread has at a time.
void report(const Clash& race, const Stack* stack, std::optional<uint32_t> operation) {
  const Operation& work = operationWithId(race.operation);
  bool first = false;
  reported.get(mix(mix(placeOf(*stack), work.stack), work.basis == Basis::Provisional ? race.moment.tick : 0),
               [&] { return first = true; });
  if (first) {
    RaceSide host;
    host.direction = race.operand.direction;
    host.range = race.operand.range.size() > 64 ? race.overlap : race.operand.range;
    host.stack = stack;
    host.thread = numberOfThisThread();
    host.hostFunction = !operation && thisThread.turn != nullptr && thisThread.turn->operation;
    if (host.hostFunction) operation = thisThread.turn->operation;
    if (operation) host.operation = &operationWithId(*operation);
    RaceSide earlier;
    earlier.direction = race.direction;
    earlier.range = *race.work.rowFrom(race.overlap.begin);
    earlier.operation = &work;
    reportRace(host, earlier, race.allocation);
  }
  const Hold hold;
  hold->pending.near(race.overlap, [&](Access& it) {
    if (it.moment == race.moment && it.region == race.work && ++it.races >= kMostRaces) hold->pending.spend(it);
  });
  hold->pages.settle();
}

void lendToLibrary(const Races& races) {
  const Hold hold;
  for (const Clash& race : races) hold->pages.lend(&workAtNextCall, pagesAround(race.work.hull()));
  workAtNextCall = true;
}

}  // namespace

void checkCall(const Region& region, Direction direction, std::optional<uint32_t> operation) {
  Races races;
  findRaces(region, {region.hull(), direction}, races);
  if (races.size() == 0) return;
  const Unwatched unwatched;
  const Stack* stack = operation ? operationWithId(*operation).stack : Stacks::here();
  if (!operation && isLibrarys(*stack)) return;
  onSpareStack([&] {
    for (const Clash& race : races) report(race, stack, operation);
  });
}

void checkInstruction(const Instruction& instruction) {
  Races races;
  for (const Operand& operand : instruction.operands) findRaces(operand.range, operand, races);
  if (races.size() == 0) return;
  onSpareStack([&] {
    const Stack* stack = Stacks::interruptedAt(instruction.pc);
    if (isLibrarys(*stack)) return lendToLibrary(races);
    const Unwatched unwatched;
    for (const Clash& race : races) {
      const bool doubtful = race.operand.direction == Direction::Read && mayReadAstray(instruction.pc);
      if (!doubtful || isSurelyMeant(race, instruction)) report(race, stack, std::nullopt);
    }
  });
}

}  // namespace cusan::guards
