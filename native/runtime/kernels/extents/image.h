#pragma once

#include "runtime/kernels/extents/footprint.h"
#include "runtime/kernels/extents/polytope.h"

namespace cusan {

/// Adds the bytes at `offset` for all of `points`. `element` gives their width, their uses, and whether all the points
/// are known to occur.
void addImage(Footprint& footprint, Polytope points, const Linear& offset, const Box& element);

}  // namespace cusan
