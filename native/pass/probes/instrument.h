// The detector of races inside kernels: see docs/reference/kernels.md. `--cusan-kernels` turns it on.
#pragma once

#include <llvm/IR/Module.h>

namespace cusan::probes {

/// Before optimization: keeps the optimizer from adding loads that the source does not make, which could race.
void forbidSpeculation(llvm::Module& module);

/// After it: gives each kernel a probed copy, which a block chooses or passes over as it starts.
void instrumentKernels(llvm::Module& module);

}  // namespace cusan::probes
