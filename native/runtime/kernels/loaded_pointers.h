// A kernel may load a pointer and put it in a tensor map itself, as grouped matrix products do. No patch sees the
// copies that follow, but one has seen the load.
#pragma once

#include "runtime/engine/call.h"
#include "runtime/kernels/pattern.h"

namespace cusan {

/// Bounds a launch that has just ended in that stream by each allocation that it has read a pointer into, and was not
/// seen to touch.
void addLoadedPointers(Call& call, StreamHandle stream, Sighting& sighting);

}  // namespace cusan
