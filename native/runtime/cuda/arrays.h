// A CUDA array has no address, so it is given a range that no pointer can reach, with its rows and planes in order.
#pragma once

#include "runtime/cuda/operands.h"

namespace cusan {

struct Array {
  Volume volume{};
  /// The bytes of an element, or 0 for a compressed or planar format.
  size_t element = 0;
  /// All of it.
  Region region{};
};

/// Empty for a handle that the driver refuses.
Array arrayOf(Context& cusan, CUarray handle);

}  // namespace cusan
