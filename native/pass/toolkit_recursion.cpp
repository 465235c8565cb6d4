#include "pass/toolkit_recursion.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>

using namespace llvm;

namespace cusan {

void loopToolkitRecursion(Module& module, FunctionAnalysisManager& analyses) {
  for (Function& function : module) {
    const auto callsItself = [&](const User* user) {
      return isa<CallInst>(user) && cast<CallInst>(user)->getFunction() == &function;
    };
    if (!function.getName().starts_with("_ZN18cooperative_groups") || none_of(function.users(), callsItself)) continue;
    analyses.invalidate(function, SROAPass(SROAOptions::PreserveCFG).run(function, analyses));
    analyses.invalidate(function, TailCallElimPass().run(function, analyses));
  }
}

}  // namespace cusan
