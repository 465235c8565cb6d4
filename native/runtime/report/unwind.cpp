#include "runtime/report/unwind.h"

#include <pthread.h>
#include <unwind.h>

#include <bit>
#include <optional>

#include "runtime/report/frame_rule.h"
#include "runtime/report/interned.h"
#include "runtime/report/stack.h"

namespace cusan {
namespace {

/// A place in the code that walks have passed.
struct Stop {
  uintptr_t pc;
  FrameRule rule;
  /// Where the latest walk went from here. Most places have one caller, which is then found with no look-up.
  mutable const Stop* next = nullptr;
};
constinit Interned<Stop, 1 << 16> stops;

/// Null if the table is full.
const Stop* stopAfter(const Stop* callee, uintptr_t pc) {
  const Stop* stop = callee != nullptr ? __atomic_load_n(&callee->next, __ATOMIC_ACQUIRE) : nullptr;
  if (stop != nullptr && stop->pc == pc) return stop;
  stop = stops.get(pc, [&] { return Stop{pc, FrameRule::at(pc - 1)}; });
  if (callee != nullptr) __atomic_store_n(&callee->next, stop, __ATOMIC_RELEASE);
  return stop;
}

bool holds(Range range, uintptr_t address) { return address - range.begin < range.size(); }

struct Registers {
  uintptr_t pc;
  uintptr_t stack;
  uintptr_t frame;
};

[[gnu::always_inline]] inline Registers currentRegisters() {
  Registers now;
#ifdef __aarch64__
  asm volatile("mov %2, x29\n mov %1, sp\n adr %0, ." : "=r"(now.pc), "=r"(now.stack), "=r"(now.frame) : : "x30");
#else
  asm volatile("mov %%rbp, %2\n mov %%rsp, %1\n lea 0(%%rip), %0" : "=a"(now.pc), "=c"(now.stack), "=d"(now.frame));
#endif
  return now;
}

uintptr_t withoutSignature(uintptr_t returnAddress) {
#ifdef __aarch64__
  asm("mov x30, %0\n hint #7\n mov %0, x30" : "+r"(returnAddress) : : "x30");  // xpaclri
#endif
  return returnAddress;
}

/// All that a walk depends on, apart from words on the stack.
struct Start {
  Registers at;
  Range stack;
  Range stopAt;
  size_t most;
};

/// A word that a walk went by.
struct Clue {
  const uintptr_t* place;
  uintptr_t value;
};

/// A walk that was made before. Loops make the same ones in the same order, and checking a walk's clues takes a
/// fraction of the time of finding them, since no load waits for another.
struct Trail {
  Start start;
  /// Whether a rule used the first frame pointer.
  bool fromFrame;
  std::span<const Clue> clues;
  std::span<const uintptr_t> pcs;
  /// The walk that came after it the last time.
  mutable const Trail* next = nullptr;

  [[nodiscard]] bool holdsFrom(const Start& now) const {
    if (fromFrame && now.at.frame != start.at.frame) return false;
    return now.at.stack == start.at.stack && now.stack == start.stack && now.stopAt == start.stopAt &&
           now.most == start.most && std::ranges::all_of(clues, [](const Clue& it) { return *it.place == it.value; });
  }
};
constinit Interned<Trail, 1 << 12> trails;
[[gnu::tls_model("initial-exec")]] constinit thread_local const Trail* lastTrail = nullptr;

void noteTrail(const Start& start, bool fromFrame, std::span<const Clue> clues, std::span<const uintptr_t> pcs) {
  uint64_t hash = mix(mix(start.at.stack, start.stack.end), start.stopAt.end + (fromFrame ? start.at.frame : 0));
  for (const auto& [place, value] : clues) hash = mix(hash, value ^ std::rotl(reinterpret_cast<uintptr_t>(place), 32));
  const Trail* trail = trails.get(hash, [&] { return Trail{start, fromFrame, lastingCopy(clues), lastingCopy(pcs)}; });
  if (trail != nullptr && (trail->clues.size() != clues.size() || trail->pcs.size() != pcs.size())) trail = nullptr;
  if (lastTrail != nullptr) __atomic_store_n(&lastTrail->next, trail, __ATOMIC_RELEASE);
  lastTrail = trail;
}

/// Nothing if the full unwinder is needed.
std::optional<size_t> walkByRules(const Start& start, std::span<uintptr_t> pcs) {
  Registers at = start.at;
  if (!holds(start.stack, at.stack) || pcs.size() > Stack::kDepth) return std::nullopt;
  const Range words{at.stack, start.stack.end - sizeof(uintptr_t) + 1};
  std::array<Clue, 2 * Stack::kDepth> clues;
  size_t found = 0;
  const auto read = [&](const uintptr_t* place) { return (clues[found++] = {place, *place}).value; };
  // Most code keeps anything at all in the frame pointer, so it counts only where a rule uses it.
  const uintptr_t* savedFrame = nullptr;
  bool fromFrame = false;
  const auto frame = [&] {
    fromFrame = fromFrame || savedFrame == nullptr;
    return savedFrame != nullptr ? read(savedFrame) : start.at.frame;
  };
  size_t count = 0;
  for (const Stop* stop = nullptr; count < pcs.size();) {
    stop = stopAfter(stop, at.pc);
    if (stop == nullptr || stop->rule.kind == FrameRule::Kind::Intricate) return std::nullopt;
    const FrameRule* rule = &stop->rule;
    if (rule->kind == FrameRule::Kind::Outermost) break;
    const uintptr_t caller = (rule->kind == FrameRule::Kind::FromStackPointer ? at.stack : frame()) + rule->size;
    const uintptr_t returnSlot = caller + rule->returnAddress;
    const uintptr_t frameSlot = caller + rule->framePointer;
    // A rule outlives its module, and another may have been loaded in that one's place.
    if (caller <= at.stack || !holds(words, returnSlot)) return std::nullopt;
    if (rule->framePointer != 0 && !holds(words, frameSlot)) return std::nullopt;
    if (rule->framePointer != 0) savedFrame = reinterpret_cast<const uintptr_t*>(frameSlot);
    at.pc = withoutSignature(read(reinterpret_cast<const uintptr_t*>(returnSlot)));
    at.stack = caller;
    if (at.pc == 0 || holds(start.stopAt, at.pc)) break;
    pcs[count++] = at.pc;
  }
  noteTrail(start, fromFrame, std::span(clues).first(found), pcs.first(count));
  return count;
}

/// Starts at the frame whose address is `first`.
size_t walkInFull(uintptr_t first, std::span<uintptr_t> pcs, Range stopAt) {
  struct Walk {
    uintptr_t first;
    std::span<uintptr_t> pcs;
    Range stopAt;
    size_t count;
  } walk{first, pcs, stopAt, 0};
  const auto step = [](_Unwind_Context* context, void* state) {
    Walk& walk = *static_cast<Walk*>(state);
    int interrupted = 0;
    const uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    if (walk.count == 0 && pc != walk.first) return _URC_NO_REASON;
    if (pc == 0 || holds(walk.stopAt, pc)) return _URC_END_OF_STACK;
    walk.pcs[walk.count++] = pc + (interrupted != 0 ? 1 : 0);
    return walk.count < walk.pcs.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.count;
}

}  // namespace

Range stackOfThisThread() {
  [[gnu::tls_model("initial-exec")]] static thread_local std::optional<Range> known;
  if (known) return *known;
  void* start = nullptr;
  size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  return *(known = Range::of(start, size));
}

[[gnu::noinline]] std::span<const uintptr_t> unwind(std::span<uintptr_t> pcs, Range stopAt) {
  const Start start{currentRegisters(), stackOfThisThread(), stopAt, pcs.size()};
  const Trail* likely = lastTrail != nullptr ? __atomic_load_n(&lastTrail->next, __ATOMIC_ACQUIRE) : nullptr;
  if (likely != nullptr && likely->holdsFrom(start)) return (lastTrail = likely)->pcs;
  if (const auto count = walkByRules(start, pcs)) return pcs.first(*count);
  return pcs.first(walkInFull(withoutSignature(reinterpret_cast<uintptr_t>(__builtin_return_address(0))), pcs, stopAt));
}

std::span<const uintptr_t> unwindInterrupted(uintptr_t pc, std::span<uintptr_t> pcs, Range stopAt) {
  return pcs.first(walkInFull(pc, pcs, stopAt));
}

}  // namespace cusan
