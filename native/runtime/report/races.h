// Puts a race between the host and streams into words.
#pragma once

#include <optional>
#include <span>

#include "runtime/engine/allocations.h"
#include "runtime/engine/operations.h"
#include "runtime/report/report.h"

namespace cusan {

struct RaceSide {
  Direction direction = Direction::Read;
  Range range;
  /// Null for a plain access by host code, which has `stack` and `thread` instead.
  const Operation* operation = nullptr;
  /// If empty, the operation's.
  std::span<const uintptr_t> stack;
  /// ThreadSanitizer's number.
  int thread = 0;
  /// The access is by host code that a stream runs.
  bool hostFunction = false;
};

/// Appends one side's access and stack.
void addSide(Report& report, const RaceSide& side, const std::optional<Allocation>& allocation);

void reportRace(const RaceSide& current, const RaceSide& previous, const std::optional<Allocation>& allocation);

/// Names the memory of a report, and says where it came from.
void addAllocation(Report& report, const Allocation& allocation);

}  // namespace cusan
