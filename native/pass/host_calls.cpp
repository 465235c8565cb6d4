#include "pass/host_calls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace cusan {
namespace {

bool isCudaCall(const Function& function) {
  if (!function.isDeclaration() || !function.getReturnType()->isIntegerTy(32)) return false;
  StringRef name = function.getName();
  if (!name.consume_front("cuda") && !name.consume_front("cu")) return false;
  return !name.empty() && isUpper(name.front());
}

void announce(Function& function) {
  Module& module = *function.getParent();
  IRBuilder<> builder(module.getContext());
  const FunctionCallee hook =
      module.getOrInsertFunction("__cusan_before_call", builder.getVoidTy(), builder.getPtrTy());
  Value* name = builder.CreateGlobalString(function.getName(), "cusan.call", 0, &module);
  for (User* user : function.users()) {
    auto* call = dyn_cast<CallBase>(user);
    if (call == nullptr || call->getCalledFunction() != &function) continue;
    builder.SetInsertPoint(call);
    builder.CreateCall(hook, {name});
  }
}

}  // namespace

void announceCudaCalls(Module& module) {
  for (Function& function : module) {
    if (isCudaCall(function)) announce(function);
  }
}

}  // namespace cusan
