#pragma once

#include "runtime/report/races.h"

namespace cusan {

/// Names an operation: cuBLAS's use of a workspace that the program gave it.
inline constexpr const char* kWorkspaceUse = "cuBLAS (workspace)";

/// Says what would order the race, in the terms of what the program is written in. The report has both its accesses.
void advise(Report& report, const Race& race);

/// The process allocates through PyTorch.
void adviseForTorch();

}  // namespace cusan
