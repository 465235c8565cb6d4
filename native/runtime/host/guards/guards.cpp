#include "runtime/host/guards/guards.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "runtime/common/lock.h"
#include "runtime/host/guards/races.h"
#include "runtime/host/guards/signals.h"
#include "runtime/host/guards/state.h"

namespace cusan::guards {
namespace {

constinit SilentLock lock;
/// Never destroyed. The first to need it has the detector's lock.
constinit std::atomic<State*> state = nullptr;
/// Around all the pages that have had a guard.
constinit std::atomic<uintptr_t> lowest = UINTPTR_MAX, highest = 0;

Range everything() { return {0, -pageSize()}; }

void lockState() {
  thisThread.holding = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  lock.lock();
}

void unlockState() {
  if (thisThread.forcedOpen != 0) state.load()->pages.wasOpened(std::exchange(thisThread.forcedOpen, 0));
  if (state.load()->pages.unsettled()) workAtNextCall.store(true, std::memory_order_relaxed);
  lock.unlock();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thisThread.holding = false;
}

/// The child of a fork has none of the work, and cannot use CUDA.
void openAllInChild() {
  state.load()->pages.lend(&state, everything());
  signals::adoptInChild();
  unlockState();
}

void start() {
  if (state != nullptr) return;
  state = new State;
  pthread_atfork(lockState, unlockState, openAllInChild);
}

/// Brackets an entry point, which may be called outside any library.
struct InLibrary {
  InLibrary() { enterLibrary(); }
  ~InLibrary() { leaveLibrary(); }
  InLibrary(const InLibrary&) = delete;
  InLibrary& operator=(const InLibrary&) = delete;
};

void removeAreas(State& state, Range range) {
  if (const Area* first = state.areaAt(range.begin)) range.begin = first->allocation.range.begin;
  for (auto it = state.areas.lower_bound(range.begin); it != state.areas.end() && it->first < range.end;) {
    state.pending.forget(it->second.allocation.range);
    if (it->second.pages.size() > 0) state.pages.release(it->second.pages);
    it = state.areas.erase(it);
  }
}

/// Other processes read a large message where it lies. Small ones are copied by the sender.
bool isReadByPeer(const Touch& touch) {
  constexpr uint64_t kSmallMessage = 2048;
  return touch.operation.stream.kind == StreamName::Kind::Request && touch.direction == Direction::Read &&
         touch.region.size() > kSmallMessage;
}

void endLoans(const void* owner) {
  const Hold hold;
  hold->pages.endLoans(owner);
  hold->pages.settle();
}

/// A function can race only with work that is queued by the time it runs. So its first runs let the host get ahead.
void dawdle(const HostFunction::Turn& turn) {
  constexpr uint32_t kSlowRuns = 2;
  constexpr timespec kPause{0, 3'000'000};
  if (!turn.operation || !mayHold(everything())) return;
  if (const Hold hold; hold->runs[*turn.operation]++ >= kSlowRuns) return;
  syscall(SYS_nanosleep, &kPause, nullptr);
}

}  // namespace

Hold::Hold() { lockState(); }
Hold::~Hold() { unlockState(); }
State* Hold::operator->() const { return state.load(std::memory_order_relaxed); }

void allocated(const Allocation& allocation) {
  if (allocation.space != Space::Pinned || allocation.range.size() == 0) return;
  start();
  const InLibrary inside;
  const Area area = Area::of(allocation);
  const bool mayLinger = !hasUnseenTransfers();
  const Hold hold;
  if (!mayLinger) hold->pages.stopLingering();
  removeAreas(*hold, allocation.range);
  hold->areas[allocation.range.begin] = area;
  if (area.pages.size() == 0) return;
  hold->pages.cover(area.pages);
  lowest = std::min(lowest.load(), area.pages.begin);
  highest = std::max(highest.load(), area.pages.end);
}

void released(const Allocation& allocation) {
  if (state == nullptr || allocation.space != Space::Pinned) return;
  const InLibrary inside;
  removeAreas(*Hold(), allocation.range);
}

bool canGuard(Range range) {
  if (!mayHold(range)) return false;
  const Hold hold;
  const Area* area = hold->areaAt(range.begin);
  return area != nullptr && range.within(area->pages) == range;
}

void markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) {
  if (state == nullptr || touch.space != Space::Pinned || touch.region.size() == 0) return;
  const InLibrary inside;
  signals::takeOver();
  const Hold hold;
  const Range hull = touch.region.hull();
  const Area* area = hold->areaAt(hull.begin);
  if (area == nullptr) return admitUnwatched("it was allocated in a way that CuSan does not follow.");
  const Range pages = pagesAround(hull).within(area->pages);
  if (pages != pagesAround(hull)) {
    const bool beyond = hull.end > area->allocation.range.end;
    if (beyond || area->shortfall != nullptr) admitUnwatched(beyond ? "work ran past its end." : area->shortfall);
  }
  if (pages.size() == 0) return;
  const Pages::Claim claim{pages, against(touch.direction), isReadByPeer(touch)};
  hold->pending.add({touch.region, touch.direction, moment, operation, claim}, clock);
}

void markOnHost(const Touch& touch, uint32_t operation) {
  if (touch.space == Space::Pinned && mayHold(touch.region.hull())) checkCall(touch.region, touch.direction, operation);
}

void acquire(const VectorClock& clock) {
  if (state == nullptr) return;
  const InLibrary inside;
  Hold()->pending.finish(clock);
}

// A fast loop has been watched through its first waits. From then on its guards come down while the GPU works.
void willWait(const VectorClock& clock) {
  if (state == nullptr) return;
  const Hold hold;
  if (!hold->pages.inFastLoop()) return;
  hold->pending.finish(clock);
  hold->pages.settle();
}

void lendAll() {
  if (!mayHold(everything())) return;
  const Hold hold;
  hold->pages.stopLingering();
  // Only what is guarded now, since the end of a loan visits all its pages.
  Range run;
  const auto lendRun = [&] {
    if (run.size() > 0) hold->pages.lend(&thisThread.depth, run);
  };
  size_t runs = 0;
  hold->pending.near(everything(), [&](const Access& access) {
    constexpr size_t kMostRuns = 32;
    const Range pages = access.claim.pages;
    if (run.size() == 0 || (pages.begin > run.end && ++runs < kMostRuns)) {
      lendRun();
      run = pages;
    }
    run = {std::min(run.begin, pages.begin), std::max(run.end, pages.end)};
  });
  lendRun();
  thisThread.hasLoans = true;
}

void stopLingering() {
  if (state != nullptr && !thisThread.holding) Hold()->pages.stopLingering();
}

void beforeNewThread() {
  if (Keys::wereUsedHere() && !thisThread.holding) Hold()->pages.beforeNewThread();
}

void enterLibrary() { ++thisThread.depth; }

void leaveLibrary() {
  if (--thisThread.depth > 0 || thisThread.holding) return;
  if (!thisThread.hasLoans && !workAtNextCall.load(std::memory_order_relaxed)) return;
  const Hold hold;
  thisThread.hasLoans = false;
  workAtNextCall.store(false, std::memory_order_relaxed);
  hold->pages.endLoans(&thisThread.depth);
  hold->pages.endLoans(&workAtNextCall);
  hold->pages.settle();
}

void functionQueued(HostFunction::Turn& turn) {
  start();
  Hold()->pending.functionQueued(turn);
}

InFunction::InFunction(const HostFunction::Turn& turn)
    : outerDepth_(std::exchange(thisThread.depth, 0)), outerTurn_(std::exchange(thisThread.turn, &turn)) {
  dawdle(turn);
  // The function may tell the host that the work before it is over.
  Hold()->pending.finish(turn.clock);
  Hold()->pages.endLoans(&workAtNextCall);
  endLoans(&thisThread.depth);
}

InFunction::~InFunction() {
  Hold()->pending.functionEnded(*std::exchange(thisThread.turn, outerTurn_));
  thisThread.depth = outerDepth_;
  endLoans(&thisThread.turn);
}

bool mayHold(Range range) {
  return range.end > lowest.load(std::memory_order_relaxed) && range.begin < highest.load(std::memory_order_relaxed);
}

SystemCall::~SystemCall() {
  if (lent_) endLoans(this);
}

void SystemCall::lend(Range buffer, Direction direction) {
  if (thisThread.holding || !mayHold(buffer) || buffer.size() == 0) return;
  const Hold hold;
  const Range pages = pagesAround(buffer.within({0, highest}));
  if (!hold->pages.covers(pages)) return;
  hold->pages.lend(this, pages, allowing(direction));
  lent_ = true;
}

bool SystemCall::lendAll() {
  lend(everything(), Direction::Write);
  return lent_;
}

void SystemCall::made(Range bytes, Direction direction) const {
  if (lent_ && thisThread.depth == 0 && bytes.size() > 0) checkCall(bytes, direction, std::nullopt);
}

}  // namespace cusan::guards
