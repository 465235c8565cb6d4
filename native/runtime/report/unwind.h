// Walks the calling thread's native stack, whether or not its code keeps frame pointers.
#pragma once

#include <span>

#include "runtime/engine/memory.h"

namespace cusan {

/// Return addresses, innermost first, up to the first one in `stopAt`. `pcs` is room for them. Each place's rule is
/// read from the unwind tables once.
std::span<const uintptr_t> unwind(std::span<uintptr_t> pcs, Range stopAt);

/// The same from a signal handler, for the code that the signal interrupted at `pc`. The first entry is `pc + 1`,
/// since every reader of a stack looks just before each address.
std::span<const uintptr_t> unwindInterrupted(uintptr_t pc, std::span<uintptr_t> pcs, Range stopAt);

/// Empty if it cannot be told. The first call on a thread allocates.
Range stackOfThisThread();

}  // namespace cusan
