// Lets the instruction that met a guard go on. Where the guard must stay, it opens for that one instruction.
#include "runtime/host/guards/faults.h"

#include <utility>

#include "runtime/host/guards/guards.h"
#include "runtime/host/guards/races.h"
#include "runtime/host/guards/signals.h"
#include "runtime/host/guards/state.h"

namespace cusan::guards {
namespace {

/// One instruction that runs with some pages open. Its address owns those loans.
struct Step {
  bool running = false;
  uintptr_t pc = 0;
  signals::Mask mask = 0;
  /// `Pages::changes` at the thread's last fault. While that stands, what the pages are now is what they were.
  uint64_t changes = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Step step;

/// A step takes some microseconds. This keeps them to a few seconds and a part of the run. Needs the lock.
bool mayStep() {
  constexpr int64_t kAtOnce = 200'000, kMicrosecondsEach = 50;
  static constinit int64_t paidUntil = INT64_MIN;
  const int64_t now = microseconds();
  paidUntil = std::max(paidUntil, now - (kAtOnce * kMicrosecondsEach));
  if (paidUntil > now) return false;
  paidUntil += kMicrosecondsEach;
  return true;
}

void beginStep(ucontext_t& context) {
  if (step.running) return;
  step.running = true;
  step.pc = programCounter(context);
  // No other handler may run before the instruction has.
  step.mask = signals::maskIn(context.uc_sigmask);
  signals::maskIn(context.uc_sigmask) = signals::kAllButFaults;
  setStepping(context, true);
}

void endStep(ucontext_t& context) {
  if (!step.running) return;
  step.running = false;
  signals::maskIn(context.uc_sigmask) = step.mask;
  setStepping(context, false);
  const Hold hold;
  hold->pages.endLoans(&step);
  hold->pages.settle();
}

/// What the work that is concurrent with this thread asks of some pages.
Protection neededIn(State& state, Range pages) {
  Protection needed = Protection::Open;
  state.pending.near(pages, [&](const Access& work) {
    const auto row = work.region.rowFrom(pages.begin);
    if (row && row->begin < pages.end && work.isConcurrent(thisThread.turn)) {
      needed = std::max(needed, work.claim.protection);
    }
  });
  return needed;
}

Range areaAround(const State& state, uintptr_t address) {
  const Area* area = state.areaAt(address);
  return area == nullptr ? pageOf(address) : area->pages;
}

enum class Outcome : uint8_t { NotOurs, TryAgain, Guarded };

/// Opens the page if that hides nothing. May find out that the instruction writes.
Outcome openIfHarmless(uintptr_t address, Instruction& instruction) {
  const Hold hold;
  if (hold->pages.dropKeys(pageOf(address))) return Outcome::TryAgain;
  Operand& operand = instruction.operands[0];
  const Protection current = hold->pages.protectionAt(address);
  if (current <= allowing(operand.direction)) {
    // Another thread may have taken the guard down since the fault.
    if (std::exchange(step.changes, hold->pages.changes()) != hold->pages.changes()) return Outcome::TryAgain;
    if (current == Protection::Open || operand.direction != Direction::Read) return Outcome::NotOurs;
    if (instruction.operands.size() == 2) std::swap(operand, instruction.operands[1]);
    operand.direction = Direction::Write;
  }
  const Protection most = allowing(operand.direction);
  const Range area = areaAround(*hold, address);
  if (neededIn(*hold, pageOf(address)) > most) {
    if (thisThread.depth == 0) return Outcome::Guarded;
    hold->pages.lend(&thisThread.depth, area);
    thisThread.hasLoans = true;
  } else if (thisThread.turn != nullptr) {
    hold->pages.lend(&thisThread.turn, neededIn(*hold, area) > most ? pageOf(address) : area, most);
  } else {
    hold->pages.lower(address, most);
  }
  return Outcome::TryAgain;
}

void getPast(uintptr_t address, Direction direction, ucontext_t& context) {
  const Hold hold;
  if (hold->pages.protectionAt(address) <= allowing(direction)) return;
  if (kCanStep && mayStep()) {
    hold->pages.lend(&step, pageOf(address), allowing(direction));
    return beginStep(context);
  }
  hold->pages.lower(address, allowing(direction));
  admitUnwatched(kCanStep ? "the host used other bytes of a pending buffer's pages too often. Align buffers to pages."
                          : "the host used other bytes of a pending buffer's pages. Align buffers to pages.");
}

/// A handler of the program's has interrupted the guards' own code, and touched pinned memory.
bool forceOpen(uintptr_t address) {
  thisThread.forcedOpen = address;
  return setProtection(pageOf(address), Protection::Open, true);
}

bool takeFault(uintptr_t address, ucontext_t& context) {
  // No instruction is longer than this, and pinned memory holds none.
  constexpr uintptr_t kLongest = 15;
  if (!mayHold({address, address + 1}) || address - programCounter(context) < kLongest) return false;
  if (thisThread.holding) return forceOpen(address);
  Instruction instruction = Instruction::at(context, address);
  const Outcome outcome = openIfHarmless(address, instruction);
  if (outcome != Outcome::Guarded) return outcome == Outcome::TryAgain;
  checkInstruction(instruction);
  getPast(address, instruction.operands[0].direction, context);
  return true;
}

}  // namespace

bool takeSignal(int signal, const siginfo_t& info, ucontext_t& context) {
  // Otherwise somebody sent it.
  if (info.si_code <= 0) return false;
  if (signal == SIGSEGV && takeFault(reinterpret_cast<uintptr_t>(info.si_addr), context)) return true;
  const bool stepped = signal == SIGTRAP && step.running;
  if (stepped && programCounter(context) == step.pc) finishRepeats(context);
  endStep(context);
  return stepped;
}

}  // namespace cusan::guards
