#pragma once

#include "runtime/engine/allocations.h"

namespace cusan::guards {

/// A pinned allocation, and the pages of it that can be protected without harm.
struct Area {
  Allocation allocation;
  Range pages;
  /// Why `pages` is not all of it. Null if the host cannot write to it anyway.
  const char* shortfall = nullptr;

  static Area of(const Allocation& allocation);
};

/// Whether a library is loaded that hands buffers to the system by ways that we do not see.
bool hasUnseenTransfers();

}  // namespace cusan::guards
