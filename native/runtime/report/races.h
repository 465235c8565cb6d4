// Puts a race between the host and streams into words.
#pragma once

#include <optional>

#include "runtime/engine/allocations.h"
#include "runtime/engine/operations.h"
#include "runtime/report/report.h"

namespace cusan {

struct RaceSide {
  Direction direction = Direction::Read;
  Range range;
  /// Null for a plain access by host code, which has `stack` and `thread` instead.
  const Operation* operation = nullptr;
  /// If null, the operation's.
  const Stack* stack = nullptr;
  /// ThreadSanitizer's number.
  int thread = 0;
  /// The access is by host code that a stream runs.
  bool hostFunction = false;
};

struct Race {
  RaceSide current;
  RaceSide previous;
  std::optional<Allocation> allocation{};
  /// The earlier access was to a tensor that has since been freed, and its memory given to this one.
  bool reusedMemory = false;
  /// A call between the two tends to wait for the earlier, but need not.
  bool likelyOrdered = false;
  /// Another thread had waited for the earlier, but cannot have told this one.
  bool awaitedElsewhere = false;

  /// Whether the bytes of both ends are known.
  [[nodiscard]] bool certain() const;
};

/// Appends one side's access and stack.
void addSide(Report& report, const RaceSide& side, const std::optional<Allocation>& allocation);

/// A race that is not certain is written as a gap. Neither allocates nor takes the detector.
void reportRace(const Race& race);
/// For the watchers of host code.
void reportRace(const RaceSide& current, const RaceSide& previous, const std::optional<Allocation>& allocation);

/// The races with provisional accesses since the last call, which `reportRace` only keeps.
Few<Race, 32> takeHeldRaces();

/// Writes the gap for two accesses that may or may not have met.
void admitUnseenBytes(const Race& race);

/// Writes the gap for two accesses that only `wait`, whose other end cannot be seen, may have ordered.
void admitUnseenOrder(const Race& race, const char* wait);

/// Names the memory of a report, and says where it came from.
void addAllocation(Report& report, const Allocation& allocation);

}  // namespace cusan
