#include "runtime/patched/events.h"

#include <algorithm>

namespace cusan::patched {
namespace {

using device::Strength;
using device::Sync;

void setStrength(ptx::Access& access, Strength strength) {
  access.how = (access.how & ~device::kKindMask) | device::kindOf(strength, device::isWrite(access.how));
}

class Finder {
 public:
  Finder(const Function& function, const Flow& flow, const SystemFunctions& system)
      : function_(function), flow_(flow), system_(system) {}

  Events run() {
    for (size_t line = 0; line < function_.lines.size(); ++line) {
      const ptx::Statement& it = flow_.at(line);
      if (it.is({"call"})) {
        readCall(line);
      } else if (it.is({"ret"}) && function_.isKernel) {
        add(line, {.sync = Sync::Exit});
      } else if (!it.opcode.empty()) {
        readInstruction(line);
      }
    }
    takeGridBarriersWhole();
    std::ranges::stable_sort(events_.all, {}, &Event::at);
    return std::move(events_);
  }

 private:
  Event& add(size_t line, ptx::Effect effect) {
    Event& event = events_.all.emplace_back(Event{line, line, std::move(effect)});
    if (!flow_.at(line).predicate.empty()) event.guards.push_back(flow_.at(line).predicate);
    return event;
  }

  void readCall(size_t line) {
    const CallParts call = CallParts::of(function_.lines[line]);
    if (!system_.contains(call.target)) {
      if (call.prototype.empty()) events_.callees.insert(call.target);
      events_.callsThroughPointer |= !call.prototype.empty();
      return;
    }
    if (call.target == "vprintf" || call.target == "__assertfail") return;
    // The heap orders one owner of a block before the next. No probe may stand between a call and its parameters.
    const auto passes = [&](size_t other, Text name) {
      return !flow_.partsBlocks(other) &&
             (flow_.at(other).opcode.empty() || (flow_.at(other).is({name}) && flow_.at(other).has({"param"})));
    };
    size_t first = line;
    size_t last = line + 1;
    while (first > 0 && passes(first - 1, "st")) --first;
    while (last + 1 < function_.lines.size() && passes(last, "ld") && function_.lines[last].text != "{") ++last;
    for (const size_t at : {first, last}) events_.all.push_back({at, line, {.sync = Sync::Unknown}});
  }

  void readInstruction(size_t line) {
    ptx::Meaning meaning = ptx::meaningOf(flow_.at(line));
    const bool isUnfollowed = meaning.seen == ptx::Meaning::Seen::No;
    if (isUnfollowed) events_.unfollowed.insert(flow_.at(line).opcode);
    if (meaning.seen == ptx::Meaning::Seen::NotItsReads) events_.unseenReads.insert(flow_.at(line).name());
    for (ptx::Effect& effect : meaning.effects) {
      // Unoptimized code reaches its own frame by generic addresses.
      std::erase_if(effect.accesses, [](const ptx::Access& it) { return it.address.base == "%SP"; });
      for (ptx::Access& access : effect.accesses) refine(line, access);
      if (effect.sync || effect.step || !effect.accesses.empty())
        add(line, std::move(effect)).isUnfollowed = isUnfollowed;
    }
  }

  /// What only the surrounding code tells of an access.
  void refine(size_t line, ptx::Access& access) {
    const ptx::Statement& it = flow_.at(line);
    const Location* location = function_.lines[line].location;
    // Programs rely on volatile accesses being relaxed atomics, for flags whose values soon decide a branch.
    if (strengthOf(access) == Strength::Volatile &&
        (isInCccl(location) || (location == nullptr && isNamedInCccl(function_.heading.name)) ||
         (it.is({"ld"}) && (isInToolkit(location) || flow_.steers(line))))) {
      setStrength(access, Strength::Atomic);
    }
    // A stale guess only costs another turn. CUDA's own headers and its guide build atomics this way.
    const auto swap = it.is({"ld"}) && !device::isAtomic(access.how & device::kKindMask)
                          ? swapChecking(line, access.address)
                          : std::nullopt;
    if (swap) {
      setStrength(access, flow_.at(*swap).has({"cta"}) ? Strength::BlockAtomic : Strength::Atomic);
      access.how |= device::kObserves;
    }
    if (it.is({"st"}) && access.queue == device::Queue::None && it.operand(1).starts_with('{')) {
      access.how |= device::kHasValue;
      access.value = it.operand(1);
    }
    const auto isRead = [&](Text name) { return !flow_.readersOf(name).empty(); };
    if (it.is({"atom"}) && (access.how & device::kAcquires) == 0 &&
        std::ranges::none_of(flow_.resultsOf(line), isRead)) {
      access.how &= ~device::kObserves;
    }
    const bool retries = it.has({"cas"}) && flow_.writersOf(flow_.originOf(it.operand(2))).size() > 1;
    if ((access.how & device::kObserves) != 0 && mayBeGlobal(access) && !retries && !events_.mayWaitForBlocks) {
      events_.mayWaitForBlocks = flow_.steers(line) && flow_.isInLoop(line);
    }
  }

  /// The compare-and-swap that checks what a line has read, as in `old = *p; do … while (CAS fails)`.
  [[nodiscard]] std::optional<size_t> swapChecking(size_t line, const ptx::Address& read, unsigned depth = 8) const {
    for (const Text name : flow_.resultsOf(line)) {
      for (const size_t reader : flow_.readersOf(name)) {
        const ptx::Statement& it = flow_.at(reader);
        if (it.is({"atom"}) && it.has({"cas"}) && it.operand(2) == name) {
          const ptx::Address target = ptx::meaningOf(it).effects.at(0).accesses.at(0).address;
          const bool isSame = flow_.originOf(target.base) == flow_.originOf(read.base) && target.offset == read.offset;
          if (isSame || isRetried(reader)) return reader;
        }
        if (isExpectedByCall(reader) && flow_.isInLoop(reader)) return reader;
        const auto found = depth > 0 && it.is({"mov", "cvt"}) ? swapChecking(reader, read, depth - 1) : std::nullopt;
        if (found) return found;
      }
    }
    return std::nullopt;
  }

  /// With -G the swap is a function, and the line passes its second argument.
  [[nodiscard]] bool isExpectedByCall(size_t line) const {
    if (!flow_.at(line).is({"st"}) || !flow_.at(line).operand(0).starts_with("[param1")) return false;
    while (line + 1 < function_.lines.size() && !flow_.at(line).is({"call"})) ++line;
    return function_.lines[line].text.find("atomicCAS") != Text::npos;
  }

  /// Whether a swap expects what it gave in the turn before.
  [[nodiscard]] bool isRetried(size_t swap) const {
    const Text result = flow_.at(swap).operand(0);
    const Text expected = flow_.originOf(flow_.at(swap).operand(2));
    return expected == result || std::ranges::any_of(flow_.writersOf(expected), [&](size_t writer) {
             return flow_.at(writer).is({"mov"}) && flow_.originOf(flow_.at(writer).operand(1)) == result;
           });
  }

  /// Cooperative groups build the grid's barrier from block barriers and a flag. Where nothing tells them from other
  /// code, they are followed as such.
  void takeGridBarriersWhole() {
    const auto isFrom = [&](const Event& event, Text function) {
      return isInlinedFrom(function_.lines[event.origin].location, function);
    };
    for (Event& event : events_.all) {
      event.endsGridBarrier = event.effect.sync == Sync::BlockBarrier && isFrom(event, "sync_grids_wait");
    }
    if (std::ranges::none_of(events_.all, &Event::endsGridBarrier)) return;
    std::erase_if(events_.all,
                  [&](const Event& it) { return it.effect.sync != Sync::BlockBarrier && isFrom(it, "sync_grids"); });
  }

  const Function& function_;
  const Flow& flow_;
  const SystemFunctions& system_;
  Events events_;
};

}  // namespace

CallParts CallParts::of(const Line& line) {
  const Text opcode = line.statement.opcode;
  Text rest = line.text.substr(opcode.data() + opcode.size() - line.text.data());
  if (ptx::trim(rest).starts_with('(')) rest.remove_prefix(rest.find(')'));
  const ptx::Texts names = namesIn(rest);
  if (names.empty()) return {};
  CallParts parts{line.text.substr(0, names[0].data() - line.text.data()), names[0], {}, {}};
  if (const size_t open = rest.find('('); open != Text::npos) {
    const size_t close = rest.find(')', open);
    parts.arguments = ptx::trim(rest.substr(open + 1, close - open - 1));
    if (const auto after = namesIn(rest.substr(close + 1)); !after.empty()) parts.prototype = after[0];
  } else if (names.size() > 1) {
    parts.prototype = names[1];
  }
  return parts;
}

bool isPlain(const Event& event, bool writes) {
  const auto& accesses = event.effect.accesses;
  return accesses.size() == 1 && accesses[0].queue == device::Queue::None && accesses[0].lanes == ptx::kLanes &&
         (accesses[0].how & device::kKindMask) == device::kindOf(Strength::Plain, writes);
}

bool runsStraight(const Flow& flow, std::span<const Event> from, size_t last) {
  for (size_t line = from[0].at + 1; line <= last; ++line) {
    if (flow.partsBlocks(line) || flow.scopeAt(line) < flow.scopeAt(from[0].origin)) return false;
  }
  for (const Event& event : from) {
    if (event.at >= last) break;
    if (!isPlain(event, false) && !isPlain(event, true)) return false;
  }
  const auto changes = [&](Text operand) {
    return std::ranges::any_of(namesIn(operand), [&](Text it) { return flow.changesBetween(it, from[0].at, last); });
  };
  return last > from[0].at && !changes(from[0].effect.accesses[0].address.base) &&
         std::ranges::none_of(from[0].guards, changes);
}

bool mayBeGlobal(const ptx::Access& access) {
  return access.form != ptx::Form::MatrixOperand && !access.address.space.starts_with("shared");
}

bool mayBeShared(const ptx::Access& access) {
  return access.form != ptx::Form::Tensor && access.address.space != "global";
}

Events eventsOf(const Function& function, const Flow& flow, const SystemFunctions& system) {
  return Finder(function, flow, system).run();
}

}  // namespace cusan::patched
