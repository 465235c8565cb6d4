#include "pass/probes/briefs.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "pass/device_module.h"
#include "pass/probes/registers.h"
#include "pass/run_passes.h"

using namespace llvm;

namespace cusan::probes {
namespace {

/// Each is about 200 instructions.
constexpr size_t kMostProbes = 64;

/// The brief form of the probe that is called. Null if it has none.
Function* briefFormOf(const CallInst& call) {
  StringRef name = call.getCalledFunction()->getName();
  name.consume_back("_simple");
  return call.getModule()->getFunction((name + "_brief").str());
}

}  // namespace

bool takesNoAddresses(const Module& module) {
  return none_of(module, [](const Function& function) { return !isKernel(function) && function.hasAddressTaken(); });
}

bool useBriefProbes(Function& kernel, device::Traits traits) {
  SmallVector<CallInst*> probes;
  for (Instruction& at : instructions(kernel)) {
    auto* call = dyn_cast<CallInst>(&at);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && callee->getName().starts_with("__cusan_")) probes.push_back(call);
  }
  const bool isSimple = traits.synchronizes == 0 && traits.hasAtomics == 0 && traits.hasFlags == 0;
  if (!isSimple || kernel.hasOptNone() || probes.size() > kMostProbes) return false;
  if (any_of(probes, [](const CallInst* call) { return briefFormOf(*call) == nullptr; })) return false;

  // With so few, as many blocks run at once as without probes, and they hide each other's waits for the shadow.
  if (kernel.getFnAttribute("nvvm.maxnreg").getValueAsString() == "40") kernel.addFnAttr("nvvm.maxnreg", "32");

  IRBuilder<> builder(&kernel.getEntryBlock().front());
  AllocaInst* brief = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), device::kBriefBytes));
  brief->setAlignment(Align(device::kThreadAlignment));
  for (CallInst* call : probes) {
    SmallVector<Value*> arguments(call->args());
    arguments.insert(arguments.begin() + 1, brief);
    builder.SetInsertPoint(call);
    CallInst* replacement = builder.CreateCall(briefFormOf(*call), arguments);
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
    InlineFunctionInfo unused;
    InlineFunction(*replacement, unused);
  }
  // The optimizer has run already, and the brief must go into registers.
  runPasses(kernel, "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce");
  addressFrameAtCalls(kernel);
  return true;
}

}  // namespace cusan::probes
