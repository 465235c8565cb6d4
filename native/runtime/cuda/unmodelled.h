#pragma once

#include <string_view>

#include "runtime/cuda/hook.h"

namespace cusan {

/// Work that is not modelled. It keeps its place in its stream, and may touch anything.
Work unmodelled(Context& cusan);

/// Whether a function of that name may queue work, or change a graph.
bool looksLikeWork(std::string_view name);

/// For a function that has no rule, as one of a newer driver: a stub that admits its calls, or `real` if they cannot
/// matter. `otherVersion` says that another version of it has a rule.
void* unmodelledStubFor(std::string_view stem, void* real, bool otherVersion);

}  // namespace cusan
