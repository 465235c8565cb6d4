#include "pass/kernel_arguments.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <sstream>

#include "pass/argument_fields.h"
#include "pass/device_module.h"
#include "pass/extent_formula.h"
#include "pass/flatten.h"
#include "pass/unwatched_uses.h"
#include "runtime/common/notes.h"

using namespace llvm;

namespace cusan {
namespace {

/// `__device__` and `__constant__` variables, whose address spaces are 1 and 4.
bool isSharedWithHost(const GlobalVariable& variable) {
  return (variable.getAddressSpace() == 1 || variable.getAddressSpace() == 4) &&
         (variable.isExternallyInitialized() || variable.isDeclaration());
}

/// Whether a call may use variables that the kernel does not name.
bool leavesSight(const CallBase& call) {
  constexpr std::array kSystemCalls = {"vprintf", "__assertfail", "malloc", "free", "__nvvm_reflect"};
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) return !call.isInlineAsm();
  return callee->isDeclaration() && !callee->isIntrinsic() && !is_contained(kSystemCalls, callee->getName());
}

class Summary {
 public:
  Summary(Function& kernel, std::ostream& out) : flow_(kernel), out_(out) {}

  void write() {
    findScope();
    out_ << "kernel " << flow_.kernel.getName().str() << '\n';
    for (Argument& argument : flow_.kernel.args()) {
      for (const auto& [offset, field] : fieldsOf(argument)) {
        writePointer("argument " + Twine(argument.getArgNo()) + " " + Twine(offset), field);
      }
    }
    for (GlobalVariable& variable : make_filter_range(flow_.kernel.getParent()->globals(), isSharedWithHost)) {
      const bool isUsed = writePointer("variable " + variable.getName(), {.holders = {&variable}, .candidates = {}});
      if (isUsed && variable.getAddressSpace() == 4) out_ << "constant " << variable.getName().str() << '\n';
    }
    for (const UnwatchedUse& use : unwatchedUsesOf(flow_, scope_)) out_ << "unwatched " << use << '\n';
    if (callsOut_) out_ << "calls\n";
    if (untraced_ || callsOut_) out_ << "untraced\n";
  }

 private:
  /// The kernel, and the functions that could not be inlined into it.
  void findScope() {
    scope_.insert(&flow_.kernel);
    for (size_t i = 0; i < scope_.size(); ++i) {
      for (const Instruction& instruction : instructions(*scope_[i])) {
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr) continue;
        callsOut_ |= leavesSight(*call);
        Function* callee = call->getCalledFunction();
        if (callee != nullptr && !callee->isDeclaration()) scope_.insert(callee);
      }
    }
  }

  /// False if nothing is done through it.
  bool writePointer(const Twine& source, const Field& field) {
    unsigned anywhere = field.lost ? kReads | kWrites : 0;
    for (const MemoryUse& use : usesOf(field.candidates, scope_).memory) anywhere |= use.uses;
    const PointerUses uses = usesOf(field.holders, scope_);
    if (uses.memory.empty() && anywhere == 0) return false;
    out_ << source.str() << ' ' << FormulaWriter::write(flow_, field.holders, uses, anywhere) << '\n';
    for (const MemoryUse& use : uses.memory) {
      const bool loadsPointer = isa<LoadInst>(use.instruction) && use.instruction->getType()->isPointerTy();
      untraced_ |= loadsPointer && !usesOf({use.instruction}, scope_).memory.empty();
    }
    return true;
  }

  ControlFlow flow_;
  std::ostream& out_;
  Functions scope_;
  bool untraced_ = false;
  bool callsOut_ = false;
};

}  // namespace

void summarizeKernelArguments(Module& module) {
  if (none_of(module, isKernel)) return;
  const auto copy = flattenedCopy(module);
  std::ostringstream body;
  for (Function& kernel : make_filter_range(*copy, isKernel)) Summary(kernel, body).write();
  addNote(module, kArgumentsTopic, body.str());
}

}  // namespace cusan
