#include "pass/unwatched_uses.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pass/argument_fields.h"
#include "runtime/ptx/statement.h"

using namespace llvm;

namespace cusan {
namespace {

class UseFinder {
 public:
  explicit UseFinder(const ControlFlow& flow) : flow_(flow) {}

  void visit(CallBase& call) {
    if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) return visitAssembly(call, *assembly);
    StringRef name = call.getCalledOperand()->getName();
    const auto use = name.consume_front("llvm.nvvm.") ? UnwatchedUse::ofInstruction(name) : std::nullopt;
    if (use) add(*use, call, call.getArgOperand(0), true);
  }

  std::vector<UnwatchedUse> found;

 private:
  void visitAssembly(CallBase& call, const InlineAsm& assembly) {
    for (const StringRef text : split(assembly.getAsmString(), ';')) {
      const ptx::Statement statement = ptx::parseStatement(text);
      const auto use = UnwatchedUse::ofInstruction(statement.opcode);
      if (!use) continue;
      // As in `[$4, {$5}]`, where the outputs are counted first.
      StringRef address = text.split('[').second.ltrim();
      const size_t outputs =
          count_if(assembly.ParseConstraints(), [](auto& it) { return it.Type == InlineAsm::isOutput; });
      size_t number = 0;
      const bool isOperand =
          address.consume_front("$") && !address.consumeInteger(10, number) && number - outputs < call.arg_size();
      add(*use, call, isOperand ? call.getArgOperand(number - outputs) : nullptr,
          statement.predicate.empty() && !StringRef(assembly.getAsmString()).contains("bra"));
    }
  }

  /// `isPlain` says that it is made whenever the call is.
  void add(const UnwatchedUse& kind, CallBase& call, Value* handle, bool isPlain) {
    SmallSetVector<Value*, 4> values;
    values.insert(kind.hasHandle() ? handle : nullptr);
    // The list grows on the way.
    for (size_t i = 0; i < values.size(); ++i) {
      if (auto* choice = dyn_cast_or_null<SelectInst>(values[i])) {
        values.insert(choice->op_begin() + 1, choice->op_end());
      } else if (auto* join = dyn_cast_or_null<PHINode>(values[i])) {
        values.insert(join->op_begin(), join->op_end());
      } else {
        UnwatchedUse use = placed(kind, values[i]);
        if (isPlain && use.parameter && values.size() == 1) use.happens = certaintyOf(call);
        if (!is_contained(found, use)) found.push_back(use);
      }
    }
  }

  /// With its handle's place, if that is among the arguments.
  [[nodiscard]] UnwatchedUse placed(UnwatchedUse use, Value* handle) const {
    for (Argument& argument : flow_.kernel.args()) {
      for (const auto& [offset, field] : fieldsOf(argument)) {
        if (is_contained(field.holders, handle))
          std::tie(use.parameter, use.offset) = std::pair(argument.getArgNo(), offset);
      }
    }
    return use;
  }

  [[nodiscard]] UnwatchedUse::Happens certaintyOf(CallBase& call) const {
    if (flow_.postDominators.dominates(call.getParent(), &flow_.kernel.getEntryBlock()))
      return UnwatchedUse::Happens::Always;
    const bool precedesWrites = all_of(instructions(flow_.kernel), [&](Instruction& it) {
      const auto* store = dyn_cast<StoreInst>(&it);
      const Value* target = store != nullptr ? getUnderlyingObject(store->getPointerOperand()) : nullptr;
      const bool isOwn =
          target != nullptr && (isa<AllocaInst>(target) || target->getType()->getPointerAddressSpace() == 3);
      return &it == &call || isOwn || it.isLifetimeStartOrEnd() || !it.mayWriteToMemory() ||
             flow_.dominators.dominates(&call, &it);
    });
    return precedesWrites ? UnwatchedUse::Happens::BeforeWrites : UnwatchedUse::Happens::Perhaps;
  }

  const ControlFlow& flow_;
};

}  // namespace

std::vector<UnwatchedUse> unwatchedUsesOf(const ControlFlow& flow, const Functions& scope) {
  UseFinder finder(flow);
  for (Function* function : scope) {
    for (Instruction& instruction : instructions(*function)) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) finder.visit(*call);
    }
  }
  return std::move(finder.found);
}

}  // namespace cusan
