// The integer arithmetic by which assembly makes its addresses and predicates.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include "pass/probes/events.h"
#include "pass/probes/ptx/assembly.h"

using namespace llvm;

namespace cusan::probes {
namespace {

std::optional<Instruction::BinaryOps> operatorOf(const ptx::Statement& statement, bool isSigned) {
  if (statement.has({"hi", "sat", "wide"})) return std::nullopt;
  return StringSwitch<std::optional<Instruction::BinaryOps>>(statement.name())
      .Case("add", Instruction::Add)
      .Case("sub", Instruction::Sub)
      .Case("mul", Instruction::Mul)
      .Case("mad", Instruction::Mul)
      .Case("and", Instruction::And)
      .Case("or", Instruction::Or)
      .Case("xor", Instruction::Xor)
      .Case("shl", Instruction::Shl)
      .Case("shr", isSigned ? Instruction::AShr : Instruction::LShr)
      .Default(std::nullopt);
}

std::optional<CmpInst::Predicate> relationOf(const ptx::Statement& statement, bool isSigned) {
  const std::array<std::pair<StringRef, CmpInst::Predicate>, 10> relations = {{
      {"eq", CmpInst::ICMP_EQ},
      {"ne", CmpInst::ICMP_NE},
      {"lt", isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT},
      {"le", isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE},
      {"gt", isSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT},
      {"ge", isSigned ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE},
      {"lo", CmpInst::ICMP_ULT},
      {"ls", CmpInst::ICMP_ULE},
      {"hi", CmpInst::ICMP_UGT},
      {"hs", CmpInst::ICMP_UGE},
  }};
  const auto* found = find_if(relations, [&](const auto& it) { return statement.has({it.first}); });
  return found != relations.end() ? std::optional(found->second) : std::nullopt;
}

bool isFloating(StringRef type) { return type.contains('f'); }

}  // namespace

Value* Assembly::valueOf(StringRef operand, size_t at) {
  operand = operand.trim();
  const StringRef digits = operand.rtrim('U');
  int64_t number = 0;
  uint64_t large = 0;
  if (!digits.getAsInteger(0, number)) return builder_.getInt64(number);
  if (!digits.getAsInteger(0, large)) return builder_.getInt64(large);
  if (operand.consume_front("!")) {
    Value* value = integer(operand, 1, at);
    return value != nullptr ? builder_.CreateNot(value) : nullptr;
  }
  if (operand == "%laneid" || operand == StringRef(ptx::kScratchOfGroups)) {
    return repeat(builder_.getInt32Ty(), "mov.u32 $0, " + operand + ";", "=r", {});
  }
  if (operand.empty()) return nullptr;
  Value* held = heldBy(operand, at);
  return held != nullptr ? held : call_.getModule()->getNamedGlobal(operand);
}

Value* Assembly::integer(StringRef operand, unsigned bits, size_t at) {
  Value* value = valueOf(operand, at);
  if (value == nullptr) return nullptr;
  if (value->getType()->isPointerTy()) value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
  const unsigned own = value->getType()->getPrimitiveSizeInBits();
  if (own == 0) return nullptr;
  return builder_.CreateZExtOrTrunc(builder_.CreateBitCast(value, builder_.getIntNTy(own)), builder_.getIntNTy(bits));
}

Value* Assembly::repeat(Type* type, const Twine& text, StringRef constraints, ArrayRef<Value*> arguments) {
  const auto types = to_vector(map_range(arguments, [](Value* it) { return it->getType(); }));
  CallInst* call = builder_.CreateCall(
      InlineAsm::get(FunctionType::get(type, types, false), text.str(), constraints, true), arguments);
  call->setConvergent();
  return call;
}

Value* Assembly::inSpace(Value* address, StringRef space) {
  const bool isPointer = address->getType()->isPointerTy();
  if (isPointer && (address->getType()->getPointerAddressSpace() != 0 || !space.starts_with("shared"))) {
    if (space != "shared::cluster") return address;
  }
  if (isPointer) address = builder_.CreatePtrToInt(address, builder_.getInt64Ty());
  if (!address->getType()->isIntegerTy()) return nullptr;
  if (!space.starts_with("shared")) return builder_.CreateIntToPtr(address, builder_.getPtrTy());
  address = builder_.CreateZExtOrTrunc(address, builder_.getInt32Ty());
  if (space != "shared::cluster") return builder_.CreateIntToPtr(address, builder_.getPtrTy(kSharedSpace));
  return repeat(builder_.getPtrTy(), "cvta.shared::cluster.u64 $0, $1;", "=l,l",
                {builder_.CreateZExt(address, builder_.getInt64Ty())});
}

Value* Assembly::pointer(const ptx::Address& address, size_t at) {
  Value* base = valueOf(address.base, at);
  Value* offset = address.offset.empty() ? builder_.getInt64(0) : valueOf(address.offset, at);
  if (base == nullptr || offset == nullptr || !offset->getType()->isIntegerTy()) return nullptr;
  base = inSpace(base, address.space);
  if (base == nullptr || offset == builder_.getInt64(0)) return base;
  return builder_.CreatePtrAdd(base, builder_.CreateSExt(offset, builder_.getInt64Ty()));
}

Value* Assembly::conversion(size_t at) {
  const ptx::Statement& statement = statements_[at];
  const auto types = statement.types();
  const unsigned bits = ptx::bitsOf(types.front());
  if (statement.is({"cvt"})) {
    Value* source = integer(statement.operand(1), ptx::bitsOf(types.back()), at);
    if (source == nullptr || statement.has({"sat"})) return nullptr;
    return builder_.CreateIntCast(source, builder_.getIntNTy(bits), types.back().starts_with("s"));
  }
  const auto spaces = statement.spaces();
  Value* source = spaces.empty() ? nullptr : valueOf(statement.operand(1), at);
  if (source == nullptr || spaces[0] == "global") return source;
  if (statement.has({"to"})) {
    source = builder_.CreateIntToPtr(integer(statement.operand(1), 64, at), builder_.getPtrTy());
    return repeat(builder_.getInt64Ty(), "cvta.to." + Twine(spaces[0]) + ".u64 $0, $1;", "=l,l", {source});
  }
  source = inSpace(source, spaces[0]);
  return source != nullptr ? builder_.CreatePointerBitCastOrAddrSpaceCast(source, builder_.getPtrTy()) : nullptr;
}

Value* Assembly::comparison(size_t at) {
  const ptx::Statement& statement = statements_[at];
  const StringRef type = statement.types().back();
  const auto relation = relationOf(statement, type.starts_with("s"));
  Value* left = integer(statement.operand(1), ptx::bitsOf(type), at);
  Value* right = integer(statement.operand(2), ptx::bitsOf(type), at);
  if (!relation || left == nullptr || right == nullptr || StringRef(statement.operand(0)).contains('|')) return nullptr;
  Value* holds = builder_.CreateICmp(*relation, left, right);
  if (statement.operands.size() == 3) return holds;
  Value* other = integer(statement.operand(3), 1, at);
  if (other == nullptr) return nullptr;
  const auto combine = statement.has({"and"}) ? Instruction::And : Instruction::Or;
  return builder_.CreateBinOp(statement.has({"xor"}) ? Instruction::Xor : combine, holds, other);
}

Value* Assembly::resultOf(size_t at) {
  const ptx::Statement& statement = statements_[at];
  if (statement.is({"elect"}) && statement.operand(0).starts_with("_")) {
    Value* lanes = integer(statement.operand(1), 32, at);
    constexpr StringRef kElect = "{ .reg .pred p; elect.sync _|p, $1; selp.b32 $0, 1, 0, p; }";
    return lanes != nullptr ? builder_.CreateIsNotNull(repeat(builder_.getInt32Ty(), kElect, "=r,r", {lanes}))
                            : nullptr;
  }
  const auto types = statement.types();
  if (types.empty() || any_of(types, isFloating) || statement.operand(0).starts_with("{")) return nullptr;
  if (statement.is({"cvt", "cvta"})) return conversion(at);
  if (statement.is({"setp"})) return comparison(at);
  if (statement.is({"mov"})) return valueOf(statement.operand(1), at);
  const unsigned bits = ptx::bitsOf(types.back());
  const auto binary = operatorOf(statement, types.back().starts_with("s"));
  if (!binary && !statement.is({"not", "selp", "mapa"})) return nullptr;
  SmallVector<Value*> sources;
  for (const StringRef operand : drop_begin(statement.operands)) sources.push_back(integer(operand, bits, at));
  const size_t expected = statement.is({"not"}) ? 1 : statement.is({"selp", "mad"}) ? 3 : 2;
  if (sources.size() != expected || is_contained(sources, nullptr)) return nullptr;
  if (statement.is({"not"})) return builder_.CreateNot(sources[0]);
  if (statement.is({"selp"}))
    return builder_.CreateSelect(builder_.CreateIsNotNull(sources[2]), sources[0], sources[1]);
  if (!binary) {
    return repeat(builder_.getIntNTy(bits), Twine(statement.opcode) + " $0, $1, $2;", bits == 64 ? "=l,l,r" : "=r,r,r",
                  {sources[0], builder_.CreateTrunc(sources[1], builder_.getInt32Ty())});
  }
  Value* result = builder_.CreateBinOp(*binary, sources[0], sources[1]);
  return statement.is({"mad"}) ? builder_.CreateAdd(result, sources[2]) : result;
}

}  // namespace cusan::probes
