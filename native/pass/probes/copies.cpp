#include "pass/probes/copies.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "pass/device_module.h"

using namespace llvm;

namespace cusan::probes {
namespace {

/// Past this many instructions, a copy calls other copies.
constexpr size_t kInliningBudget = 60'000;
/// A call through a pointer that has more finds its target's copy at run time.
constexpr size_t kMostTargets = 16;

SmallVector<CallInst*> callsIn(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& at : instructions(function)) {
    if (auto* call = dyn_cast<CallInst>(&at)) calls.push_back(call);
  }
  return calls;
}

/// Unoptimized code keeps every pointer in memory, where nothing can be told of it.
void promoteLocals(Function& function) {
  FunctionAnalysisManager analyses;
  PassBuilder().registerFunctionAnalyses(analyses);
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
}

/// Several modules may instantiate a template, so its copy cannot be a strong symbol that outranks a forwarder.
bool mayBeInstantiatedElsewhere(const Function& function) {
  return function.isDeclaration() && StringRef(demangle(function.getName())).contains('<');
}

FunctionType* withState(FunctionType* type) {
  SmallVector<Type*> parameters(type->params());
  parameters.push_back(PointerType::getUnqual(type->getContext()));
  return FunctionType::get(type->getReturnType(), parameters, false);
}

/// Makes the call that `call`, in a copy, would make to the copy `target`.
CallInst* callCopy(CallInst& call, Value* target, Instruction* before) {
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(call.getFunction()->getArg(call.getFunction()->arg_size() - 1));
  CallInst* probed = IRBuilder<>(before).CreateCall(withState(call.getFunctionType()), target, arguments);
  probed->setDebugLoc(call.getDebugLoc());
  probed->setCallingConv(call.getCallingConv());
  probed->setAttributes(call.getAttributes().removeFnAttributes(call.getContext()));
  return probed;
}

/// Turns a call into: copy = find(callee); copy ? copy(arguments, thread) : callee(arguments)
void callOfferedCopy(CallInst& call) {
  IRBuilder<> builder(&call);
  const FunctionCallee find = call.getModule()->getOrInsertFunction(kFindCopy, builder.getPtrTy(), builder.getPtrTy());
  Value* copy = builder.CreateCall(find, {call.getCalledOperand()});
  Instruction* found = nullptr;
  Instruction* missing = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(copy), &call, &found, &missing);
  CallInst* probed = callCopy(call, copy, found);
  probed->addFnAttr(Attribute::get(call.getContext(), kCallsCopy));
  probed->setConvergent();
  if (!call.getType()->isVoidTy()) {
    PHINode* result = IRBuilder<>(&call).CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(result);
    result->addIncoming(probed, found->getParent());
    result->addIncoming(&call, missing->getParent());
  }
  call.moveBefore(*missing->getParent(), missing->getIterator());
}

class Copier {
 public:
  Copier(Module& module, bool relocatable) : module_(module), relocatable_(relocatable) {
    CallGraph graph(module);
    for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group) {
      for (const CallGraphNode* node : *group) {
        if (group.hasCycle()) recursive_.insert(node->getFunction());
      }
    }
    for (Function& function : module) {
      const bool isTarget = !function.isDeclaration() && !isKernel(function) && function.hasAddressTaken();
      if (isTarget) targets_[function.getFunctionType()].push_back(&function);
    }
  }

  Function* copyOf(Function& original) {
    if (Function* known = copies_.lookup(&original)) return known;
    Function* copy = Function::Create(withState(original.getFunctionType()), GlobalValue::ExternalLinkage,
                                      kCopyPrefix + original.getName(), module_);
    copies_[&original] = copy;
    if (original.isDeclaration()) {
      forwardTo(original, *copy);
    } else {
      clone(original, *copy);
      inlineCalls(original, *copy);
      promoteLocals(*copy);
      redirectCalls(*copy);
    }
    return copy;
  }

  /// Whether a call that cannot name its copy may reach the function.
  [[nodiscard]] bool shouldOffer(const Function& function) const {
    if (isKernel(function) || function.isVarArg() || function.isIntrinsic() || function.isInterposable()) return false;
    if (function.isDeclaration() && isSystemCall(function.getName())) return false;
    if (relocatable_ && function.hasWeakODRLinkage()) return true;
    return function.hasAddressTaken() && looksUp(function.getFunctionType()) && !mayBeInstantiatedElsewhere(function);
  }

  MapVector<Function*, Function*> take() { return std::move(copies_); }

 private:
  /// Whether calls through pointers of this type have targets that `promote` does not name.
  [[nodiscard]] bool looksUp(FunctionType* type) const {
    return !type->isVarArg() && (relocatable_ || targets_.lookup(type).size() > kMostTargets);
  }

  /// The linker prefers a real copy. This one serves if the function's module was built without probes.
  static void forwardTo(Function& original, Function& copy) {
    copy.setLinkage(GlobalValue::WeakAnyLinkage);
    copy.setAttributes(original.getAttributes());
    copy.removeFnAttr(Attribute::Memory);
    IRBuilder<> builder(BasicBlock::Create(copy.getContext(), "", &copy));
    SmallVector<Value*> arguments(make_pointer_range(drop_end(copy.args())));
    CallInst* call = builder.CreateCall(&original, arguments);
    call->setAttributes(original.getAttributes());
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    if (mayBeInstantiatedElsewhere(original)) callOfferedCopy(*call);
  }

  static void clone(Function& original, Function& copy) {
    ValueToValueMapTy values;
    for (auto [from, to] : zip(original.args(), copy.args())) values[&from] = &to;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(&copy, &original, values, CloneFunctionChangeType::LocalChangesOnly, returns);
    const bool kernel = isKernel(original);
    copy.setCallingConv(kernel ? CallingConv::C : original.getCallingConv());
    copy.setLinkage(kernel || !original.hasExternalLinkage() ? GlobalValue::InternalLinkage : original.getLinkage());
    for (const auto promise : {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
      copy.removeFnAttr(promise);
    copy.setConvergent();
    if (kernel) copy.addFnAttr(kKernelCopy);
  }

  /// Turns a call through a pointer into a choice among the module's functions, whose direct calls it returns.
  SmallVector<CallBase*> promote(CallBase& call) {
    SmallVector<CallBase*> direct;
    const auto targets = targets_.lookup(call.getFunctionType());
    if (targets.size() > kMostTargets) return direct;
    for (Function* target : targets) direct.push_back(&promoteCallWithIfThenElse(call, target));
    return direct;
  }

  void inlineCalls(Function& original, Function& copy) {
    using Callers = SmallVector<const Function*>;
    std::vector<std::pair<CallBase*, Callers>> pending;
    for (CallInst* call : callsIn(copy)) pending.emplace_back(call, Callers{&original});
    for (size_t next = 0, size = copy.getInstructionCount(); next < pending.size(); ++next) {
      auto [call, callers] = pending[next];
      if (call->isIndirectCall()) {
        for (CallBase* direct : promote(*call)) pending.emplace_back(direct, callers);
      }
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || is_contained(callers, callee)) continue;
      // Its first level would have a longer stack than the rest, and one race would be two findings.
      if (recursive_.contains(callee)) continue;
      InlineFunctionInfo inlined;
      if (size > kInliningBudget || callee->isInterposable() || !InlineFunction(*call, inlined).isSuccess()) continue;
      size += callee->getInstructionCount();
      callers.push_back(callee);
      for (CallBase* inner : inlined.InlinedCallSites) pending.emplace_back(inner, callers);
    }
  }

  void redirectCalls(Function& copy) {
    for (CallInst* call : callsIn(copy)) {
      Function* callee = call->getCalledFunction();
      if (call->isIndirectCall() && looksUp(call->getFunctionType())) callOfferedCopy(*call);
      if (callee == nullptr || callee->isIntrinsic() || callee->isVarArg()) continue;
      if (callee->isDeclaration() && isSystemCall(callee->getName())) continue;
      call->replaceAllUsesWith(callCopy(*call, copyOf(*callee), call));
      call->eraseFromParent();
    }
  }

  Module& module_;
  bool relocatable_;
  MapVector<Function*, Function*> copies_;
  SmallPtrSet<const Function*, 4> recursive_;
  DenseMap<FunctionType*, SmallVector<Function*>> targets_;
};

}  // namespace

Copies makeCopies(Module& module, bool relocatable) {
  Copier copier(module, relocatable);
  SmallVector<Function*> roots;
  SmallVector<Function*> offered;
  for (Function& function : module) {
    const bool isExported = !function.isDeclaration() && function.hasExternalLinkage() && !function.isVarArg();
    if (isKernel(function) || isExported) roots.push_back(&function);
    if (copier.shouldOffer(function)) offered.push_back(&function);
  }
  for (Function* root : concat<Function*>(roots, offered)) copier.copyOf(*root);
  return {copier.take(), offered};
}

}  // namespace cusan::probes
