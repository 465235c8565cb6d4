// libcu++, CUB and cooperative groups make their atomics, fences and shuffles in inline PTX.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "pass/probes/events.h"

using namespace llvm;
using cusan::device::Strength;
using cusan::device::Sync;

namespace cusan::probes {
namespace {

/// Such as `@p ld.acquire.gpu.v2.u32 {$0, $1}, [$2+8]`.
class Statement {
 public:
  Statement(CallInst& call, StringRef text) : call_(call) {
    constexpr StringRef kBlank = " \t\r\n{}";
    text = text.ltrim(kBlank);
    for (;; text = text.ltrim(kBlank)) {
      const StringRef word = text.take_until([](char letter) { return isSpace(letter) || letter == '['; });
      text = text.drop_front(word.size());
      conditional_ |= word.starts_with("@") || word.ends_with(":");
      if (word.starts_with("@") || word.ends_with(":")) continue;
      word.split(parts_, '.');
      break;
    }
    operands_ = text.trim(kBlank);
  }

  [[nodiscard]] bool is(std::initializer_list<StringRef> names) const { return is_contained(names, parts_[0]); }
  [[nodiscard]] bool has(std::initializer_list<StringRef> names) const {
    return any_of(drop_begin(parts_), [&](StringRef part) {
      return is_contained(names, part) || is_contained(names, part.split("::").first);
    });
  }
  [[nodiscard]] bool isConditional() const { return conditional_; }
  [[nodiscard]] StringRef operands() const { return operands_; }

  /// Null unless the last operand is a number or one of the call's arguments.
  [[nodiscard]] Value* mask() const {
    const StringRef text = operands_.substr(operands_.rfind(',') + 1).trim();
    Type* type = Type::getInt32Ty(call_.getContext());
    int64_t number = 0;
    if (!text.getAsInteger(0, number)) return ConstantInt::get(type, static_cast<uint32_t>(number));
    Value* value = argument(text);
    return value != nullptr && value->getType() == type ? value : nullptr;
  }

  /// The bytes that it moves, or 0.
  [[nodiscard]] uint64_t size() const {
    uint64_t count = 1;
    uint64_t bits = 0;
    for (StringRef part : drop_begin(parts_)) {
      if (part.consume_back("x2")) count *= 2;
      uint64_t number = 0;
      const StringRef letters = part.take_while(isAlpha);
      if (part.drop_front(letters.size()).getAsInteger(10, number)) continue;
      if (letters == "v") count *= number;
      if (is_contained({"b", "u", "s", "f", "bf"}, letters)) bits = number;
    }
    return count * bits / 8;
  }

  /// Computes the address in brackets before the call. Null if it lies in a register of the assembly's own.
  [[nodiscard]] Value* pointer() const {
    const auto [base, offsetText] = operands_.split('[').second.split(']').first.split('+');
    Value* value = argument(base.trim());
    int64_t offset = 0;
    if (value == nullptr || (!offsetText.empty() && offsetText.trim().getAsInteger(0, offset))) return nullptr;
    IRBuilder<> builder(&call_);
    if (has({"shared"})) {
      if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
      value = builder.CreateIntToPtr(value, builder.getPtrTy(kSharedSpace));
    } else if (!value->getType()->isPointerTy()) {
      value = builder.CreateIntToPtr(value, builder.getPtrTy());
    }
    return offset == 0 ? value : builder.CreatePtrAdd(value, builder.getInt64(offset));
  }

 private:
  /// Operands are numbered with the results first.
  [[nodiscard]] Value* argument(StringRef text) const {
    unsigned number = 0;
    if (!text.consume_front("$") || text.getAsInteger(10, number)) return nullptr;
    Type* result = call_.getType();
    const unsigned results = result->isStructTy() ? result->getStructNumElements() : result->isVoidTy() ? 0 : 1;
    return number >= results && number - results < call_.arg_size() ? call_.getArgOperand(number - results) : nullptr;
  }

  CallInst& call_;
  SmallVector<StringRef> parts_;
  StringRef operands_;
  bool conditional_ = false;
};

/// Two different things in one piece of assembly are not followed.
void addSync(Event& event, Sync sync) {
  if (!event.sync || event.sync == Sync::Unprobed) {
    event.sync = sync;
  } else if (sync != Sync::Unprobed && sync != event.sync) {
    event.sync = Sync::Unknown;
  }
}

Strength strengthOf(const Statement& statement, const Instruction& at) {
  if (statement.is({"atom", "red"}) || statement.has({"relaxed", "acquire", "release", "volatile", "mmio"})) {
    return statement.has({"cta"}) ? Strength::BlockAtomic : Strength::Atomic;
  }
  if (!statement.has({"cg", "cv", "wt"})) return Strength::Plain;
  // Going round the L1 cache is how flags were written before PTX had a memory model, as volatile is in C++.
  if (isInCccl(outsideBuiltins(at.getDebugLoc()))) return Strength::Atomic;
  return statement.is({"st"}) ? Strength::Volatile : strengthOfVolatileRead(at);
}

void readAccess(const Statement& statement, Event& event) {
  if (statement.has({"param", "const", "local"})) return;
  if (statement.has({"release", "acq_rel"}))
    addSync(event, statement.has({"cta"}) ? Sync::BlockFence : Sync::DeviceFence);
  const bool writes = !statement.is({"ld", "ldu"});
  const Strength strength = strengthOf(statement, *event.at);
  const uint64_t size = statement.size();
  const bool isOpaque = statement.isConditional() || statement.has({"shared::cluster"}) ||
                        statement.has({"async", "bulk"}) || !isPowerOf2_64(size);
  Value* pointer = isOpaque ? nullptr : statement.pointer();
  const bool observes = strength != Strength::Plain && !event.at->use_empty();
  if (pointer == nullptr) {
    if (observes || writes) addSync(event, observes ? Sync::Unknown : Sync::Unprobed);
    return;
  }
  event.accesses.push_back(fixedAccess(pointer, size, Align(size), device::kindOf(strength, writes)));
  event.accesses.back().observes = observes;
}

void readWarpOperation(const Statement& statement, Event& event) {
  const bool isBarrier = statement.is({"bar"});
  Value* lanes = statement.isConditional() ? nullptr : statement.mask();
  if (lanes == nullptr) return addSync(event, isBarrier ? Sync::UnknownInBlock : Sync::Unprobed);
  addSync(event, isBarrier ? Sync::WarpBarrier : Sync::WarpExchange);
  event.lanes = lanes;
}

void readBarrier(const Statement& statement, Event& event) {
  if (statement.has({"cluster"})) return addSync(event, Sync::Unknown);
  // One more operand is a count of threads.
  const size_t commas = statement.has({"red"}) ? 2 : 0;
  const bool whole = statement.is({"bar", "barrier"}) && !statement.has({"arrive"}) && !statement.isConditional() &&
                     statement.operands().count(',') == commas;
  addSync(event, whole ? Sync::BlockBarrier : Sync::UnknownInBlock);
}

}  // namespace

void readInlinePtx(CallInst& call, Event& event) {
  const StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  for (const StringRef part : split(text, ';')) {
    const Statement statement(call, part);
    if (statement.is({"ld", "ldu", "st", "atom", "red"})) {
      readAccess(statement, event);
    } else if (statement.has({"warp"}) ||
               (statement.is({"shfl", "vote", "match", "redux"}) && statement.has({"sync"}))) {
      readWarpOperation(statement, event);
    } else if (statement.is({"bar", "barrier", "mbarrier"})) {
      readBarrier(statement, event);
    } else if (statement.is({"membar", "fence"})) {
      addSync(event, statement.has({"cta"}) ? Sync::BlockFence : Sync::DeviceFence);
    } else if (statement.is({"call"})) {
      addSync(event, Sync::Unknown);
    } else if (statement.is({"exit", "griddepcontrol"}) || statement.operands().contains('[')) {
      addSync(event, Sync::Unprobed);
    }
  }
}

}  // namespace cusan::probes
