// Turns probed PTX into a cubin, with the toolkit's ptxas and nvlink. What they make is kept for later runs.
#pragma once

#include "runtime/patched/rewrite.h"

namespace cusan::patched {

/// Those of the probes that this library carries. Null if its build had no nvcc.
const Signatures* signaturesOfProbes();

/// For a device of that architecture. Empty if it fails, and then `failure` says why.
std::string assemble(const Probed& probed, uint32_t architecture, std::string& failure);

}  // namespace cusan::patched
