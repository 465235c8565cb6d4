// All that the watchers ask of the engine. Both are safe on any thread, and in a signal handler.
#pragma once

#include "runtime/engine/allocations.h"
#include "runtime/engine/operations.h"

namespace cusan {

const Operation& operationWithId(uint32_t id);
/// Gives up rather than wait.
std::optional<Allocation> allocationAt(uintptr_t address);

}  // namespace cusan
