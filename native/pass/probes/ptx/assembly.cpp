// Operands and control flow. values.cpp computes what statements give.
#include "pass/probes/ptx/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace cusan::probes {
namespace {

void blankOut(std::string& text, StringRef start, StringRef end, const char* blank) {
  for (size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
    const size_t last = text.find(end, at + start.size());
    text.replace(at, last == std::string::npos ? last : last + end.size() - at, blank);
  }
}

/// Writes an immediate operand into the text, as the compiler will.
void spellOut(std::string& text, const std::string& name, const Value& operand) {
  const auto* number = dyn_cast<ConstantInt>(&operand);
  if (number == nullptr) return;
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (!isDigit(text[at + name.size()])) text.replace(at, name.size(), std::to_string(number->getSExtValue()));
  }
}

std::vector<ptx::Statement> parse(std::string& text) {
  blankOut(text, "/*", "*/", " ");
  blankOut(text, "//", "\n", " ");
  // What clang makes of `%=`.
  blankOut(text, "${:", "}", "");
  std::vector<ptx::Statement> statements;
  for (const StringRef part : split(text, ';')) statements.push_back(ptx::parseStatement(part));
  return statements;
}

}  // namespace

Assembly::Assembly(CallInst& call, std::string text)
    : call_(call), builder_(&call), text_(std::move(text)), statements_(parse(text_)) {
  for (const auto& [index, argument] : enumerate(call.args())) inputs_["$" + std::to_string(index)] = argument;
  outputs_["$result"] = 0;
}

Assembly::Assembly(CallInst& call)
    : call_(call), builder_(&call), text_(cast<InlineAsm>(call.getCalledOperand())->getAsmString()) {
  unsigned arguments = 0;
  for (const auto& [index, operand] : enumerate(cast<InlineAsm>(call.getCalledOperand())->ParseConstraints())) {
    const std::string name = "$" + std::to_string(index);
    if (!operand.hasArg()) {
      if (operand.Type == InlineAsm::isOutput) outputs_.try_emplace(name, outputs_.size());
      continue;
    }
    Value* argument = call.getArgOperand(arguments++);
    inputs_[name] = argument;
    if (is_contained(operand.Codes, "n") || is_contained(operand.Codes, "i")) spellOut(text_, name, *argument);
    // One that is read and written has a second constraint, which is the first one's number.
    if (!operand.Codes.empty()) inputs_.try_emplace("$" + operand.Codes[0], argument);
  }
  statements_ = parse(text_);
}

std::optional<size_t> Assembly::targetOf(size_t branch) const {
  if (!statements_[branch].is({"bra"})) return std::nullopt;
  const ptx::Text label = statements_[branch].operand(0);
  const auto target = find_if(statements_, [&](const ptx::Statement& it) { return is_contained(it.labels, label); });
  return target - statements_.begin();
}

bool Assembly::shareLoop(size_t first, size_t last) const {
  for (size_t branch = last; branch < statements_.size(); ++branch) {
    if (targetOf(branch).value_or(SIZE_MAX) <= first) return true;
  }
  return false;
}

Value* Assembly::guard(size_t at) {
  const auto holds = [&](size_t index) {
    return statements_[index].predicate.empty() ? builder_.getTrue() : integer(statements_[index].predicate, 1, index);
  };
  Value* runs = holds(at);
  for (size_t branch = 0; branch < at && runs != nullptr; ++branch) {
    if (targetOf(branch).value_or(0) <= at) continue;
    Value* skips = holds(branch);
    // What follows a branch that is always taken is reached by some other way.
    if (skips == nullptr || statements_[branch].predicate.empty()) return nullptr;
    runs = builder_.CreateAnd(builder_.CreateNot(skips), runs);
  }
  return runs;
}

Value* Assembly::heldBy(StringRef reg, size_t at) {
  for (size_t later = at; later < statements_.size(); ++later) {
    if (statements_[later].writes(reg) && shareLoop(at, later)) return nullptr;
  }
  for (size_t earlier = at; earlier-- > 0;) {
    if (!statements_[earlier].writes(reg)) continue;
    Value* result = resultOf(earlier);
    Value* runs = result != nullptr ? guard(earlier) : nullptr;
    if (runs == nullptr) return nullptr;
    if (runs == builder_.getTrue()) return result;
    Value* before = heldBy(reg, earlier);
    // A register that had no value can only be used where the statement ran.
    const bool isFirst = !inputs_.contains(reg) && none_of(ArrayRef(statements_).take_front(earlier),
                                                           [&](const ptx::Statement& it) { return it.writes(reg); });
    if (isFirst) return result;
    return before != nullptr && before->getType() == result->getType() ? builder_.CreateSelect(runs, result, before)
                                                                       : nullptr;
  }
  return inputs_.lookup(reg);
}

Value* Assembly::success(size_t at, Instruction* next) {
  IRBuilder<> after(next);
  const auto output = [&](StringRef name) -> Value* {
    return call_.getType()->isStructTy() ? after.CreateExtractValue(&call_, outputs_.lookup(name)) : &call_;
  };
  const ptx::Text passed = statements_[at].operand(0);
  if (outputs_.contains(passed)) return after.CreateIsNotNull(output(passed));
  for (size_t later = at + 1; later < statements_.size(); ++later) {
    const ptx::Statement& copy = statements_[later];
    const bool selects = copy.is({"selp"}) && copy.operand(3) == passed;
    const bool moves = copy.is({"mov"}) && StringRef(copy.predicate).ltrim("! ") == StringRef(passed);
    if (!outputs_.contains(copy.operand(0)) || (!selects && !moves)) continue;
    Value* result = output(copy.operand(0));
    if (!result->getType()->isIntegerTy()) return nullptr;
    Value* chosen = integer(copy.operand(1), result->getType()->getIntegerBitWidth(), later);
    if (chosen == nullptr) return nullptr;
    return moves && copy.predicate != passed ? after.CreateICmpNE(result, chosen) : after.CreateICmpEQ(result, chosen);
  }
  return shareLoop(at, at) ? after.getTrue() : nullptr;
}

bool Assembly::isPredicate(StringRef operand, size_t at) const {
  if (Value* input = inputs_.lookup(operand)) return input->getType()->isIntegerTy(1);
  return operand.starts_with("!") || any_of(ArrayRef(statements_).take_front(at), [&](const ptx::Statement& it) {
           return it.writes(operand) && (it.is({"setp"}) || it.has({"pred"}));
         });
}

bool Assembly::isResultUsed(size_t at) const {
  const StringRef result = statements_[at].operand(0);
  if (result == "_" || result.starts_with("[")) return false;
  return !call_.use_empty() || shareLoop(at, at);
}

}  // namespace cusan::probes
