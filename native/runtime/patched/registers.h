#pragma once

#include "runtime/patched/events.h"

namespace cusan::patched {

/// With so many, a block of any size fits. The probes take as many as a module's kernels allow, up to this: with half
/// of them they spill at every call.
inline constexpr uint32_t kForAnyBlock = 64;

/// How many registers a kernel may have with its probes, so that every launch which fitted still does. `before` is
/// how many it had, or 0 if that is not known.
uint32_t registersFor(const Function& kernel, uint32_t before, bool waitsForBlocks);

/// A kernel's attributes, with that limit in place of its own hints.
std::string withRegisters(Text attributes, uint32_t registers);

}  // namespace cusan::patched
