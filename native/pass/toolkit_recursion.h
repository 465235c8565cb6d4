#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

namespace cusan {

/// Turns the recursion in cooperative groups into loops, at every level of optimization.
///
/// They find a multi-warp tile's barrier by a recursive `constexpr` function, which unoptimized code
/// calls. ptxas then cannot size the kernel's stack, and a frame above the default of 1 KiB fails with error 719.
void loopToolkitRecursion(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

}  // namespace cusan
