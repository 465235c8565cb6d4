#include "pass/probes/ptx/inline_ptx.h"

using namespace llvm;
using cusan::device::Strength;
using cusan::device::Sync;

namespace cusan::probes {
namespace {

/// Gives the operands of one statement's effects their values.
class Binder {
 public:
  Binder(Assembly& assembly, size_t at, const Event& blank)
      : assembly_(assembly), builder_(assembly.builder()), at_(at), blank_(blank) {}

  /// Nothing if some value cannot be told.
  std::optional<std::vector<Event>> bind(const ptx::Meaning& meaning) {
    std::vector<Event> events;
    Value* runs = meaning.effects.empty() ? nullptr : known(assembly_.guard(at_));
    for (const ptx::Effect& effect : meaning.effects) {
      Event& event = events.emplace_back(eventOf(effect));
      if (failed_) return std::nullopt;
      if (event.guard == builder_.getTrue()) event.guard = nullptr;
      if (runs == builder_.getTrue()) continue;
      IRBuilder<> where(event.late ? event.next : event.at);
      event.guard = event.guard != nullptr ? where.CreateLogicalAnd(runs, event.guard) : runs;
    }
    return events;
  }

 private:
  Value* known(Value* value) {
    failed_ |= value == nullptr;
    return value;
  }
  Value* integer(StringRef operand, unsigned bits = 32) { return known(assembly_.integer(operand, bits, at_)); }
  Value* pointer(const ptx::Address& address) {
    return address.base.empty() ? nullptr : known(assembly_.pointer(address, at_));
  }
  Value* lane() { return integer("%laneid"); }

  /// Volatile accesses in assembly, and the toolkit's hinted ones, stand for relaxed atomics.
  [[nodiscard]] uint32_t howOf(const ptx::Access& access) const {
    uint32_t how = access.how & ~(device::kHasValue | device::kExpects);
    if ((how & device::kAcquires) == 0 && !assembly_.isResultUsed(at_)) how &= ~device::kObserves;
    if (device::strengthOf(how & device::kKindMask) != Strength::Volatile) return how;
    Strength strength = device::isWrite(how) ? Strength::Volatile : strengthOfVolatileRead(*blank_.at);
    if (!access.byCacheHint || isInCccl(outsideBuiltins(blank_.at->getDebugLoc()))) strength = Strength::Atomic;
    return (how & ~device::kKindMask) | device::kindOf(strength, device::isWrite(how));
  }

  Access accessOf(const ptx::Access& from) {
    Access access{pointer(from.address), integer(from.size, 64), from.shift, howOf(from)};
    access.queue = from.queue;
    access.barrier = pointer(from.barrier);
    access.blocks = from.blocks.empty() ? nullptr : integer(from.blocks);
    access.form = from.form;
    if (!from.map.base.empty()) access.details.push_back(pointer(from.map));
    for (const ptx::Operand& detail : from.details) access.details.push_back(integer(detail, 64));
    Value* stride = from.stride.empty() ? nullptr : integer(from.stride, 64);
    if (failed_) return access;
    if (!from.value.empty()) {
      Value* value = assembly_.integer(from.value, cast<ConstantInt>(access.size)->getZExtValue() * 8, at_);
      ((from.how & device::kExpects) != 0 ? access.expected : access.written) = value;
    }
    if (assembly_.isPredicate(from.size, at_)) {
      access.size =
          builder_.CreateSelect(integer(from.size, 1), builder_.getInt64(0), builder_.getInt64(1 << from.shift));
    }
    if (stride != nullptr) {
      Value* elements = builder_.CreateMul(builder_.CreateZExt(lane(), builder_.getInt64Ty()), stride);
      Value* bytes = builder_.CreateLShr(builder_.CreateMul(elements, builder_.getInt64(from.elementBits)), 3);
      access.pointer = builder_.CreatePtrAdd(access.pointer, bytes);
    }
    return access;
  }

  Event eventOf(const ptx::Effect& effect) {
    Event event = blank_;
    event.sync = effect.sync;
    event.step = effect.step;
    event.servesMbarriers = effect.servesMbarriers;
    if (effect.step) event.operands.push_back(pointer(effect.barrier));
    for (const ptx::Operand& operand : effect.operands) event.operands.push_back(integer(operand));
    for (const ptx::Access& access : effect.accesses) {
      event.accesses.push_back(accessOf(access));
      if (access.lanes < ptx::kLanes) event.guard = builder_.CreateICmpULT(lane(), builder_.getInt32(access.lanes));
    }
    // In assembly, warps often come to one barrier by different instructions.
    event.aligned = effect.sync == Sync::BlockBarrier && assembly_.statements()[at_].has({"aligned"}) &&
                    !assembly_.call().isInlineAsm();
    event.late = effect.step && device::isPassing(*effect.step);
    if (event.late) event.guard = known(assembly_.success(at_, event.next));
    return event;
  }

  Assembly& assembly_;
  IRBuilder<>& builder_;
  size_t at_;
  const Event& blank_;
  bool failed_ = false;
};

/// Whether other threads may act on it, so that it cannot be told after it has happened.
bool signals(const Event& event) {
  const bool arrives = event.step && !device::isPassing(*event.step);
  const bool meets = event.sync == Sync::BlockBarrier || event.sync == Sync::NamedArrive ||
                     event.sync == Sync::NamedSync || event.sync == Sync::ClusterArrive;
  return arrives || meets || any_of(event.accesses, [](const Access& it) {
           return it.isAsynchronous() || (device::isWrite(it.how) && device::strengthOf(it.kind()) != Strength::Plain);
         });
}

Event omissionOf(const ptx::Statement& statement, Event event, bool onlyReads) {
  event.omitted = onlyReads ? statement.name() : statement.opcode;
  event.unprobed = !onlyReads;
  if (!onlyReads) event.sync = ptx::unfollowed(statement).effects[0].sync;
  return event;
}

}  // namespace

void readAssembly(Assembly& assembly, const Event& blank, std::vector<Event>& events) {
  using Seen = ptx::Meaning::Seen;
  // What follows an acquire must be told after it, and so after the whole assembly.
  bool late = false;
  for (const auto& [at, statement] : enumerate(assembly.statements())) {
    const ptx::Meaning meaning = ptx::meaningOf(statement);
    const auto bound = meaning.seen == Seen::Whole ? Binder(assembly, at, blank).bind(meaning) : std::nullopt;
    if (!bound || (late && any_of(*bound, signals))) {
      events.push_back(omissionOf(statement, blank, meaning.seen == Seen::NotItsReads));
      continue;
    }
    for (Event event : *bound) {
      event.late |= late && event.sync != Sync::Exit;
      late |= event.late || event.mayAcquire();
      events.push_back(std::move(event));
    }
  }
}

}  // namespace cusan::probes
