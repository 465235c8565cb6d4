#include "runtime/patched/calls.h"

#include <algorithm>
#include <bit>

#include "runtime/observer/table.h"

namespace cusan::patched {
namespace {

using device::Sync;

ptx::Operand number(auto value) { return std::to_string(static_cast<uint32_t>(value)); }

std::string join(std::initializer_list<Text> parts) {
  std::string text;
  for (const Text part : parts) text += part;
  return text;
}

bool mayAcquire(const ptx::Effect& effect) {
  return effect.sync == Sync::BlockBarrier || effect.sync == Sync::NamedSync || effect.sync == Sync::ClusterWait ||
         effect.sync == Sync::Unknown ||
         std::ranges::any_of(effect.accesses, [](const ptx::Access& it) { return (it.how & device::kObserves) != 0; });
}

}  // namespace

Signatures::Signatures(Text probes) {
  Locations locations;
  const Module module({std::string(probes)}, locations);
  version_ = module.version;
  for (const Item& item : module.items) {
    if (!item.function || item.function->lines.empty()) continue;
    const Heading& heading = item.function->heading;
    if (!heading.name.starts_with("__cusan_")) continue;
    const Text fromFunc = heading.beforeName.substr(heading.beforeName.find(".func"));
    declarations_ += join({".extern ", fromFunc, heading.name, "(", heading.parameters, ");\n"});
    std::vector<uint32_t>& bits = parameters_[std::string(heading.name)];
    for (const Text parameter : ptx::itemsOf(heading.parameters))
      bits.push_back(parameter.find("64 ") != Text::npos ? 64 : 32);
  }
}

Calls::Operand Calls::newRegister(uint32_t bits) {
  Operand name = "%cusan_" + std::to_string(own_.size());
  own_[name] = bits;
  before_ += join({".reg .", bits == 1 ? "pred" : "b" + number(bits), " ", name, ";\n"});
  return name;
}

Calls::Operand Calls::compute(uint32_t bits, Text opcode, std::initializer_list<Text> operands) {
  Operand result = newRegister(bits);
  before_ += join({opcode, " ", result});
  for (const Text operand : operands) before_ += join({", ", operand});
  before_ += ";\n";
  return result;
}

uint32_t Calls::bitsOf(Text operand) const {
  const auto own = own_.find(operand);
  return own != own_.end() ? own->second : function_.bitsOf(operand, *line_);
}

Calls::Operand Calls::converted(Text operand, uint32_t bits) {
  const uint32_t own = bitsOf(operand);
  if (own == 0) return compute(bits, "mov.b" + number(bits), {operand});
  if (own == bits && own_.contains(operand)) return Operand(operand);
  // A copy has no type that `cvt` could refuse, and outlasts an instruction that overwrites its own operand.
  const Operand copy = own == 8 ? Operand(operand) : compute(own, "mov.b" + number(own), {operand});
  return own == bits ? copy : compute(bits, join({"cvt.u", number(bits), ".u", number(own)}), {copy});
}

Calls::Operand Calls::both(const Operand& guard, Text predicate) {
  if (!predicate.starts_with('!')) return compute(1, "and.pred", {guard, predicate});
  return compute(1, "and.pred", {guard, compute(1, "not.pred", {predicate.substr(1)})});
}

Calls::Operand Calls::generic(const ptx::Address& address) {
  if (address.base.empty()) return "0";
  const auto variable = module_.variables.find(address.base);
  const bool isVariable = bitsOf(address.base) == 0 && variable != module_.variables.end();
  // A short address wraps round as its offset is added.
  const uint32_t bits = bitsOf(address.base) == 32 ? 32 : 64;
  Operand sum = isVariable ? compute(64, "mov.u64", {address.base}) : converted(address.base, bits);
  if (!address.offset.empty()) sum = compute(bits, "add.s" + number(bits), {sum, address.offset});
  sum = converted(sum, 64);
  const Text space = isVariable ? variable->second : address.space;
  return space.empty() ? sum : compute(64, join({"cvta.", space, ".u64"}), {sum});
}

Calls::Operand Calls::pointerOf(const ptx::Access& access, Operand& guard) {
  Operand pointer = generic(access.address);
  if (access.lanes < ptx::kLanes) {
    guard = both(guard, compute(1, "setp.lt.u32", {compute(32, "mov.u32", {"%laneid"}), number(access.lanes)}));
  }
  if (!access.stride.empty()) {
    const Operand bits = compute(32, "mul.lo.u32", {compute(32, "mov.u32", {"%laneid"}), number(access.elementBits)});
    const Operand offset = compute(64, "mul.wide.u32", {bits, converted(access.stride, 32)});
    pointer = compute(64, "add.u64", {pointer, compute(64, "shr.u64", {offset, "3"})});
  }
  return pointer;
}

Calls::Operand Calls::sizeOf(const ptx::Access& access) {
  const bool isNegated = access.size.starts_with('!');
  if (!isNegated && bitsOf(access.size) != 1) return access.size;
  const Operand whole = number(1U << access.shift);
  return compute(32, "selp.b32",
                 {isNegated ? whole : "0", isNegated ? "0" : whole, access.size.substr(isNegated ? 1 : 0)});
}

/// Equal values give equal results. Empty for one that is too wide.
Calls::Operand Calls::folded(const ptx::Access& access) {
  const Text type = line_->statement.types().back();
  const uint32_t bits = ptx::bitsOf(type);
  if (bits > 64) return {};
  Operand sum;
  for (const Text item : ptx::itemsOf(access.value)) {
    if (item == "_") continue;
    const bool isFraction = bitsOf(item) == 0 && (type == "f32" || type == "f64");
    Operand word = isFraction ? compute(bits, join({"mov.", type}), {item}) : converted(item, std::max(bits, 32U));
    if (bits < 32) word = compute(32, "and.b32", {word, number((1U << bits) - 1)});
    if (bits == 64) {
      const Operand high = converted(compute(64, "shr.u64", {word, "32"}), 32);
      word = compute(32, "mad.lo.u32", {converted(word, 32), "31", high});
    }
    sum = sum.empty() ? word : compute(32, "mad.lo.u32", {sum, "31", word});
  }
  return sum;
}

std::string Calls::call(const Operand& guard, Text probe, const std::vector<Operand>& arguments, Text result) {
  std::string list;
  for (size_t index = 0; const uint32_t bits : signatures_.of(probe)) {
    const Text argument = index < arguments.size() && !arguments[index].empty() ? Text(arguments[index]) : "0";
    const bool isNumber = argument.find_first_not_of("0123456789") == Text::npos;
    const bool isReady = isNumber || argument == kThread || argument == kRow;
    list += (index++ == 0 ? "" : ", ") + (isReady ? Operand(argument) : converted(argument, bits));
  }
  return join({guard.empty() ? "" : "@", guard, " call ", result.empty() ? "" : join({"(", result, "), "}), probe,
               ", (", list, ");\n"});
}

std::string Calls::probe(const Operand& guard, Text name, std::vector<Operand> arguments, Text result) {
  arguments.emplace(arguments.begin(), kThread);
  return call(guard, name, arguments, result);
}

/// A kernel that does not synchronize has probes of its own, which know nothing of the log.
std::string Calls::variantOf(Text probe) const { return join({probe, traits_.synchronizes != 0 ? "" : "_simple"}); }

std::string Calls::begin(bool isChecked, const ptx::Texts& flags) {
  line_ = function_.lines.data();
  before_ = join({".reg .b64 ", kThread, ", ", kRow, ";\n.reg .pred ", kChecking, ", ", kNoting, ";\n"});
  before_ +=
      function_.isKernel ? call("", "__cusan_note_start", {}, kRow) : join({"ld.param.b64 ", kRow, ", [cusan_row];\n"});
  before_ += join({"setp.ne.u64 ", kNoting, ", ", kRow, ", 0;\n"});
  for (const Text flag : flags) before_ += join({".reg .pred ", flag, ";\nsetp.ne.u32 ", flag, ", 0, 0;\n"});
  if (!function_.isKernel) {
    before_ += join({"ld.param.b64 ", kThread, ", [cusan_thread];\n"});
  } else if (!isChecked) {
    before_ += join({"mov.b64 ", kThread, ", 0;\n"});
  } else {
    before_ +=
        join({".local .align ", number(device::kThreadAlignment), " .b8 cusan_room[", number(device::kThreadBytes),
              "];\nmov.u64 ", kThread, ", cusan_room;\ncvta.local.u64 ", kThread, ", ", kThread, ";\n"});
    // The context holds zeros until the host has written it.
    const Operand state = join({"[", kContext, "+", number(offsetof(device::Context, state)), "]"});
    const Operand ready = compute(1, "setp.ne.u64", {compute(64, "ld.const.u64", {state}), "0"});
    const Operand entered = compute(32, "mov.b32", {"0"});
    before_ += probe(ready, "__cusan_enter", {number(std::bit_cast<uint32_t>(traits_))}, entered);
    const Operand checks = compute(1, "setp.ne.u32", {compute(32, "and.b32", {entered, "255"}), "0"});
    before_ += join({"selp.b64 ", kThread, ", ", kThread, ", 0, ", checks, ";\n"});
  }
  before_ += join({"setp.ne.u64 ", kChecking, ", ", kThread, ", 0;\n"});
  return takeBefore();
}

Text Calls::probeFor(const ptx::Access& access) const {
  const bool shared = mayBeShared(access);
  const bool isSimple = function_.isKernel && strengthOf(access) == device::Strength::Plain &&
                        shared != mayBeGlobal(access) && access.address.space != "shared::cluster" &&
                        access.size == number(1U << (shared ? traits_.sharedShift : traits_.globalShift));
  if (!isSimple) return "__cusan_access";
  if (device::isWrite(access.how)) return shared ? "__cusan_write_shared" : "__cusan_write_global";
  return shared ? "__cusan_read_shared" : "__cusan_read_global";
}

void Calls::addAsynchronous(const ptx::Access& access, const Operand& site, const Operand& guard) {
  const Operand kind = number(access.how & device::kKindMask);
  const Operand queue = number(access.queue);
  std::string statement;
  if (access.form == ptx::Form::MatrixOperand) {
    statement = probe(guard, "__cusan_matrix_operand", {access.details[0], access.details[1], site, access.details[2]});
  } else if (access.form == ptx::Form::Tensor) {
    std::vector<Operand> arguments = {generic(access.map), site, kind, queue, generic(access.barrier)};
    arguments.insert(arguments.end(), access.details.begin(), access.details.end());
    statement = probe(guard, "__cusan_tensor_copy", arguments);
  } else {
    Operand size = sizeOf(access);
    if (access.form == ptx::Form::Box) {
      size = compute(32, "mov.b32", {"0"});
      statement = probe(guard, "__cusan_box_bytes", {generic(access.map)}, size);
      before_ += statement;
    }
    statement = probe(guard, access.blocks.empty() ? "__cusan_copy" : "__cusan_multicast",
                      {generic(access.address), size, site, kind, queue, generic(access.barrier), access.blocks});
  }
  before_ += statement;
}

void Calls::addAccess(const Event& event, const ptx::Access& access, Operand guard) {
  const Operand site = number(siteOf_(event, access));
  if (access.queue != device::Queue::None) return addAsynchronous(access, site, guard);
  const Operand pointer = pointerOf(access, guard);
  constexpr uint32_t kGiven = device::kHasValue | device::kExpects;
  const Operand value = (access.how & kGiven) != 0 ? folded(access) : "";
  const uint32_t how = value.empty() ? access.how & ~kGiven : access.how;
  const std::string statement =
      probe(guard, variantOf(probeFor(access)), {pointer, access.size, site, number(how), value});
  before_ += statement;
}

void Calls::addStep(const Event& event, const Operand& guard) {
  const ptx::Effect& effect = event.effect;
  const std::vector<Operand> arguments = {number(*effect.step), generic(effect.barrier), effect.operands.at(0)};
  if (!device::isPassing(*effect.step)) {
    const std::string statement = probe(guard, "__cusan_barrier", arguments);
    before_ += statement;
    return;
  }
  const Operand passed = newRegister(1);
  after_ += join({"and.pred ", passed, ", ", guard, ", ", line_->statement.operand(0), ";\n"});
  after_ += probe(passed, "__cusan_barrier", arguments);
}

Calls::Operand Calls::guardOf(const Event& event, Text enabled) {
  line_ = &function_.lines[event.origin];
  Operand guard(enabled);
  for (const Text predicate : event.guards) guard = both(guard, predicate);
  return guard;
}

void Calls::setFlag(const Event& event) {
  const Text guard = event.guards.empty() ? "" : event.guards[0];
  before_ += join({guard.empty() ? "" : "@", guard, " setp.eq.u32 ", event.sets, ", 0, 0;\n"});
}

void Calls::note(const Event& event) {
  const auto isNoted = [](const ptx::Access& it) { return mayBeGlobal(it) && it.form == ptx::Form::Range; };
  // As under patches, these are all that tells of a tensor copy.
  if (event.effect.step || event.isUnfollowed) {
    const Operand guard = guardOf(event, kNoting);
    before_ += join({"@", guard, " st.u8 [", kRow, "+", number(observer::kUsedCopyBarrier), "], 1;\n"});
  }
  for (const ptx::Access& access : event.effect.accesses) {
    if (!isNoted(access)) continue;
    Operand guard = guardOf(event, kNoting);
    const bool updates = line_->statement.is({"atom", "red"}) || line_->statement.has({"reduce"});
    const observer::Use written = updates ? observer::kAtomic : observer::kWrite;
    const std::vector<Operand> arguments = {Operand(kRow), pointerOf(access, guard), sizeOf(access),
                                            number(siteOf_(event, access)),
                                            number(device::isWrite(access.how) ? written : observer::kRead)};
    const std::string statement = call(guard, "__cusan_note", arguments);
    before_ += statement;
  }
}

void Calls::check(const Event& event) {
  const ptx::Effect& effect = event.effect;
  const Operand guard = guardOf(event, kChecking);
  if (event.isUnfollowed) before_ += probe(guard, "__cusan_unprobed_call", {});
  if (effect.sync) {
    std::vector<Operand> arguments = effect.operands;
    arguments.insert(arguments.begin(), number(*effect.sync));
    const std::string statement = probe(guard, variantOf("__cusan_sync"), arguments);
    before_ += statement;
  }
  if (effect.step) addStep(event, guard);
  for (const ptx::Access& access : effect.accesses) addAccess(event, access, guard);
  if (traits_.synchronizes != 0 && mayAcquire(effect)) {
    (event.at == event.origin ? after_ : before_) += probe(guard, "__cusan_settle", {});
  }
  if (event.endsGridBarrier) after_ += probe(guard, "__cusan_passed_grid_barrier", {});
}

}  // namespace cusan::patched
