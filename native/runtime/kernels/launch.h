#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/engine/work.h"

namespace cusan {

/// The grid's sizes, then the block's.
using Shape = std::array<uint32_t, 6>;

/// Where a parameter lies among a kernel's arguments, in bytes.
struct Parameter {
  size_t offset = 0;
  size_t size = 0;
};

struct Code;

/// One launch of a kernel, or a graph's kernel node.
struct KernelLaunch {
  /// Null if the driver does not know the handle either.
  Code* code = nullptr;
  const Stack* stack = nullptr;
  Shape shape{};
  /// The arguments as the kernel sees them. Nothing if the driver cannot tell their layout, or they are not needed.
  std::optional<LibcVector<uint64_t>> words{};
  /// What the pass's formulas say that it touches, if the pass saw it.
  std::optional<Touches> byFormulas{};
  /// Those are exact, and all that it touches.
  bool proved = false;
  /// A library's operands stand for it.
  bool inLibrary = false;
  /// Its reads of `__constant__` variables, which watching does not see.
  Touches constants{};
  /// Whose textures and surfaces its handles name, if it has unwatched uses. A graph may be launched from another.
  std::optional<int> device{};
};

}  // namespace cusan
