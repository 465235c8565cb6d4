// libcu++, CUB, cooperative groups and CUTLASS write their PTX as inline assembly, and NVVM's intrinsics are read as
// the PTX that they stand for.
#pragma once

#include "pass/probes/events.h"
#include "pass/probes/ptx/assembly.h"

namespace cusan::probes {

/// Adds the events of all statements. `blank` names the call.
void readAssembly(Assembly& assembly, const Event& blank, std::vector<Event>& events);

/// The PTX of a call to `llvm.nvvm.<name>`, as `Assembly` takes it. Empty if it means nothing to the detector.
std::string ptxOfIntrinsic(llvm::StringRef name, const llvm::CallInst& call);

}  // namespace cusan::probes
