#pragma once

#include <memory>

#include "runtime/common/libc_heap.h"
#include "runtime/engine/allocations.h"
#include "runtime/engine/operations.h"
#include "runtime/engine/region.h"

namespace cusan {

/// One region that a piece of work touches.
struct Touch {
  Region region;
  Space space;
  Direction direction;
  Operation operation;
  /// Outside graphs, the driver is done with it when the call returns: the access is the caller's own.
  bool duringCall = false;
};
using Touches = LibcVector<Touch>;

struct HostFunction;
struct KernelLaunch;

/// One piece of a stream's work, or one node of a graph.
struct Work {
  Touches touches{};
  /// If it may also touch memory that is not known: its name, and why.
  const char* unchecked = nullptr;
  HostFunction* function = nullptr;
  /// For a graph's kernel node, whose touches are worked out anew for each launch.
  std::shared_ptr<const KernelLaunch> kernel{};
  /// Events.
  const void* records = nullptr;
  const void* waitsFor = nullptr;
  /// It waits for something that cannot be seen, which may or may not order it after other work.
  const char* waitsUnseen = nullptr;
};

}  // namespace cusan
