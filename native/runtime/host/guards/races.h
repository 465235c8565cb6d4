// Judges an access by the host against the pending work, and reports its races.
#pragma once

#include <optional>

#include "runtime/engine/region.h"
#include "runtime/host/guards/instruction.h"

namespace cusan::guards {

/// An access within the call that the thread is making: an intercepted `operation`, or else a system call.
void checkCall(const Region& region, Direction direction, std::optional<uint32_t> operation);

/// In the handler of a fault, without the guards' lock.
void checkInstruction(const Instruction& instruction);

}  // namespace cusan::guards
