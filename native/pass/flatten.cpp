#include "pass/flatten.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "pass/device_module.h"
#include "pass/run_passes.h"

using namespace llvm;

namespace cusan {
namespace {

/// In unoptimized instructions. Inlining everything can take exponential time.
constexpr uint64_t kLargestInlined = 400'000;

/// Marks `function` and its callees for inlining, and returns what a call to it adds to the caller.
uint64_t markForInlining(Function& function, DenseMap<const Function*, uint64_t>& sizes) {
  // The linker may choose another body for a weak function.
  if (function.isInterposable() && !isKernel(function)) function.deleteBody();
  if (function.isDeclaration()) return 0;
  if (const auto [known, added] = sizes.try_emplace(&function, 0); !added) return known->second;
  uint64_t size = function.getInstructionCount();
  for (const Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr) {
      size += markForInlining(*call->getCalledFunction(), sizes);
    }
  }
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.removeFnAttr(Attribute::AlwaysInline);
  if (isKernel(function)) return 0;
  // So that it is deleted once it has been inlined.
  function.setLinkage(GlobalValue::InternalLinkage);
  function.setComdat(nullptr);
  if (size > kLargestInlined) return 0;
  function.addFnAttr(Attribute::AlwaysInline);
  return sizes[&function] = size;
}

/// A kernel may change its own copy of a struct. As a local variable, that copy can go into registers.
void copyToLocal(Argument& argument) {
  Function& kernel = *argument.getParent();
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  Type* type = argument.getParamByValType();
  AllocaInst* local = builder.CreateAlloca(type);
  argument.replaceAllUsesWith(local);
  builder.CreateMemCpy(local, local->getAlign(), &argument, argument.getParamAlign(),
                       kernel.getParent()->getDataLayout().getTypeAllocSize(type).getFixedValue());
}

/// Gathers the users that do more than read through `address`.
void findWriters(Value& address, SmallVectorImpl<Instruction*>& writers) {
  for (const Use& use : address.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
      findWriters(*user, writers);
    } else if (!isa<LoadInst>(user) && !(isa<MemTransferInst>(user) && use.getOperandNo() == 1)) {
      writers.push_back(user);
    }
  }
}

/// A struct with an array in it stays in memory. If it is an unchanged copy of an argument, the argument replaces it.
bool replaceByArgument(AllocaInst& local) {
  SmallVector<Instruction*> writers;
  findWriters(local, writers);
  SmallVector<Instruction*> copies(
      make_filter_range(writers, [](auto* user) { return !user->isLifetimeStartOrEnd(); }));
  auto* copy = copies.size() == 1 ? dyn_cast<MemCpyInst>(copies.front()) : nullptr;
  if (copy == nullptr || copy->getRawDest() != &local) return false;
  APInt offset(64, 0);
  auto* argument = dyn_cast<Argument>(
      copy->getRawSource()->stripAndAccumulateConstantOffsets(local.getModule()->getDataLayout(), offset, true));
  if (argument == nullptr || !argument->hasByValAttr()) return false;
  IRBuilder<> builder(&local);
  local.replaceAllUsesWith(builder.CreateGEP(builder.getInt8Ty(), argument, builder.getInt(offset)));
  for (Instruction* writer : writers) writer->eraseFromParent();
  local.eraseFromParent();
  return true;
}

void removeCopiesOfArguments(Function& kernel) {
  // Each round may uncover a copy of a copy.
  for (bool changed = true; changed;) {
    SmallVector<AllocaInst*> locals;
    for (Instruction& instruction : kernel.getEntryBlock()) {
      if (auto* local = dyn_cast<AllocaInst>(&instruction)) locals.push_back(local);
    }
    changed = false;
    for (AllocaInst* local : locals) changed |= replaceByArgument(*local);
  }
}

}  // namespace

std::unique_ptr<Module> flattenedCopy(const Module& module) {
  auto copy = CloneModule(module);
  StripDebugInfo(*copy);
  DenseMap<const Function*, uint64_t> sizes;
  for (Function& kernel : make_filter_range(*copy, isKernel)) {
    markForInlining(kernel, sizes);
    for (Argument& argument : kernel.args()) {
      if (argument.hasByValAttr()) copyToLocal(argument);
    }
  }
  // When it optimizes, clang leads each `break` and `return` through a switch that ends the lifetimes of variables.
  runPasses(*copy, "function(lower-expect,sroa,jump-threading)");
  runPasses(*copy, "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce");
  for (Function& kernel : make_filter_range(*copy, isKernel)) removeCopiesOfArguments(kernel);
  runPasses(*copy, "function(sroa,early-cse,instsimplify,simplifycfg,adce,loop-simplify)");
  return copy;
}

}  // namespace cusan
