#pragma once

#include "runtime/patched/events.h"

namespace cusan::patched {

/// What the probes are assembled with. With so few, registers never keep a block from running.
inline constexpr uint32_t kRegistersOfProbes = 32;

/// How many registers a kernel may have with its probes, so that every launch which fitted still does. `before` is
/// how many it had, or 0 if that is not known.
uint32_t registersFor(const Function& kernel, uint32_t before, bool waitsForBlocks);

/// A kernel's attributes, with that limit in place of its own hints.
std::string withRegisters(Text attributes, uint32_t registers);

}  // namespace cusan::patched
