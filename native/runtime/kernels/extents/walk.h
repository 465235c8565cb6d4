// Runs a formula for all of a launch's threads at once. Sizes and arguments are numbers by now, so each value is linear
// in thread indices and loop counters, and each condition cuts the polytope of those. Where threads part ways (a `min`,
// a sum that overflows for some), the walk is repeated for each way.
// walk_values.cpp does the arithmetic, and walk_conditions.cpp the conditions and loops.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/common/formula.h"
#include "runtime/kernels/extents/footprint.h"
#include "runtime/kernels/extents/polytope.h"

namespace cusan {

struct LaunchValues {
  /// gridDim, then blockDim.
  std::array<uint32_t, 6> sizes;
  void* const* arguments;

  /// Of an `Op::Argument`.
  [[nodiscard]] uint64_t read(const Step& step) const {
    const auto* bytes = static_cast<const uint8_t*>(arguments[step.value >> 32]) + static_cast<uint32_t>(step.value);
    uint64_t value = 0;
    for (uint32_t bit = 0; bit < step.bits; bit += 8) value |= uint64_t{*bytes++} << bit;
    return value;
  }
};

class Walk {
 public:
  Walk(const Formula& formula, const LaunchValues& launch)
      : steps_(formula.steps), launch_(launch), slots_(steps_.size(), kUnseen) {}

  void addAccess(Footprint& footprint, const GuardedAccess& access);

 private:
  /// Equal to the step's value modulo 2^bits. Nothing if that is unknown.
  using Value = std::optional<Linear>;
  using Truth = std::optional<bool>;

  struct Division {
    Linear dividend;
    int64_t divisor;
    Linear quotient;
    Linear remainder;
  };

  /// A loop whose test is being evaluated, as of its first round.
  struct OpenLoop {
    size_t counter;
    /// What the test asks of the counter: each must not be negative.
    std::vector<Linear> demands;
    /// What was taken not to overflow.
    std::vector<Polytope::Constraint> assumptions;
  };

  static constexpr uint32_t kUnseen = UINT32_MAX;

  void addWay(Footprint& footprint, const GuardedAccess& access);
  void remember(StepId id, const Value& value);
  void forgetAfter(size_t count);

  Value valueOf(StepId id);
  Value compute(const Step& step);
  Value multiply(const Step& step);
  Value combineBits(const Step& step);
  Value divide(const Step& step);
  std::optional<Division> divideDown(const Linear& dividend, int64_t divisor);
  /// The integer that a step's bits stand for, signed or not.
  Value integerOf(StepId id, bool isSigned);
  Value variable(Bounds bounds);
  /// For a value of which only bounds are known.
  Value guess(Bounds bounds);

  /// With `wanted`, the threads for which the condition comes out otherwise are left behind.
  Truth test(StepId id, Truth wanted);
  Truth compare(const Step& step, Truth wanted);
  Truth isZero(const Linear& value, Truth wanted);
  Truth isNonNegative(const Linear& value, Truth wanted);
  Truth enterLoop(const Step& step);
  bool boundCounter(const OpenLoop& loop);
  Truth testAgain(const Step& step, size_t counter);
  /// Takes one of two ways, and leaves the other for a later walk. Nothing once there are too many.
  Truth fork();
  [[nodiscard]] bool variesInOpenLoop(const Linear& value) const { return open_ && value.factors[open_->counter] != 0; }

  const std::vector<Step>& steps_;
  const LaunchValues& launch_;
  /// For each step, its place in `known_`.
  std::vector<uint32_t> slots_;
  std::vector<std::pair<StepId, Value>> known_;
  std::vector<Division> divisions_;
  Polytope points_;
  std::optional<OpenLoop> open_;
  /// The way taken at each fork, as bits, and how many this walk has passed.
  uint32_t choices_ = 0;
  uint32_t forks_ = 0;
  /// Whether all the points are known to reach the access.
  bool exact_ = true;
  /// No thread comes this way.
  bool deserted_ = false;
};

}  // namespace cusan
