// Probes go into copies of functions, which take the thread's state as a last argument. The originals stay as they
// were, for the blocks that are not checked.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

namespace cusan::probes {

inline constexpr llvm::StringLiteral kCopyPrefix = "__cusan_probed_";
/// The attribute of a kernel's copy.
inline constexpr llvm::StringLiteral kKernelCopy = "cusan-kernel";
/// The attribute of a call to a copy that is found at run time, and the probe that finds it.
inline constexpr llvm::StringLiteral kCallsCopy = "cusan-calls-copy";
inline constexpr llvm::StringLiteral kFindCopy = "__cusan_find_copy";

inline bool onlyPrints(llvm::StringRef function) { return function == "vprintf" || function == "__assertfail"; }

/// The driver supplies these, so no module has a copy of them.
inline bool isSystemCall(llvm::StringRef name) {
  return onlyPrints(name) || name == "malloc" || name == "free" || name.starts_with("cuda") || name.starts_with("__");
}

struct Copies {
  /// From each original to its copy: for kernels, for what other modules can call, and for what those copies call.
  llvm::MapVector<llvm::Function*, llvm::Function*> all;
  /// The originals whose copies may be looked for at run time.
  llvm::SmallVector<llvm::Function*> offered;
};

/// A copy has its callees inlined where that can be done, which gives sites their whole stacks at any -O.
Copies makeCopies(llvm::Module& module, bool relocatable);

}  // namespace cusan::probes
