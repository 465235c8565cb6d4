// Finds a kernel's uses of textures, surfaces and tensor maps, which go through no pointer.
#pragma once

#include "pass/extent_formula.h"
#include "runtime/common/unwatched_use.h"

namespace cusan {

/// `scope` is the kernel, and the functions that could not be inlined into it.
std::vector<UnwatchedUse> unwatchedUsesOf(const ControlFlow& flow, const Functions& scope);

}  // namespace cusan
