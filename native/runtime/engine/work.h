#pragma once

#include <array>
#include <vector>

#include "runtime/engine/allocations.h"
#include "runtime/engine/region.h"
#include "runtime/engine/operations.h"

namespace cusan {

/// A kernel launch of any kind, or a graph's kernel node.
struct Launch {
  const void* hostStub;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  /// The address of each argument's value.
  void* const* arguments;
  /// The arguments came as one buffer instead, which is not understood.
  bool packed = false;
};

/// One region that a piece of work touches.
struct Touch {
  Region region;
  Space space;
  Direction direction;
  Operation operation;
};

struct HostFunction;

/// One piece of a stream's work, or one node of a graph.
struct Work {
  std::vector<Touch> touches;
  HostFunction* function = nullptr;
  /// Events.
  const void* records = nullptr;
  const void* waitsFor = nullptr;
};

}  // namespace cusan
