// A set of integer points, given by linear constraints. A point is a thread in one round of each of its loops.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace cusan {

using Wide = __int128;

inline constexpr size_t kMostVariables = 16;
/// No variable and no factor of a constraint is larger, so that sums of their products stay far within `Wide`.
inline constexpr int64_t kLargest = int64_t{1} << 48;
inline constexpr Wide kInfinite = Wide{1} << 120;

/// Both ends are included.
struct Bounds {
  Wide low = -kInfinite;
  Wide high = kInfinite;

  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] bool contains(Bounds other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] Bounds within(Bounds other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  [[nodiscard]] Bounds plus(Wide amount) const { return {low + amount, high + amount}; }
  [[nodiscard]] Bounds times(int64_t factor) const {
    return factor < 0 ? Bounds{high * factor, low * factor} : Bounds{low * factor, high * factor};
  }
  /// The integers that land within these bounds when multiplied by `factor`.
  [[nodiscard]] Bounds over(int64_t factor) const;
};

/// Rounds down. `divisor` is positive.
Wide floorDivide(Wide dividend, int64_t divisor);

using Factors = std::array<int64_t, kMostVariables>;

/// A constant, plus each variable times its factor.
struct Linear {
  Wide constant = 0;
  Factors factors{};

  static Linear variable(size_t index) {
    Linear result;
    result.factors[index] = 1;
    return result;
  }

  /// Adds `times` of `other`. Factors wrap at 64 bits, as a kernel's arithmetic does.
  [[nodiscard]] Linear plus(const Linear& other, int64_t times = 1) const;
  [[nodiscard]] Linear plus(Wide amount) const { return {constant + amount, factors}; }
  [[nodiscard]] Linear times(int64_t factor) const { return Linear{}.plus(*this, factor); }
  /// The greatest common divisor of the factors.
  [[nodiscard]] int64_t stride() const;
  [[nodiscard]] bool isConstant() const {
    return std::ranges::all_of(factors, [](int64_t factor) { return factor == 0; });
  }
  [[nodiscard]] bool isSmall() const {
    return std::ranges::all_of(factors, [](int64_t factor) { return -kLargest <= factor && factor <= kLargest; });
  }
};

struct Polytope {
  enum class With : uint8_t { SomeOthers, AllOthers };

  /// A sum of two or more variables, in lowest terms and with a positive first factor, lies within bounds.
  struct Constraint {
    Linear sum;
    Bounds bounds;
  };

  /// Nothing if there are too many, or the bounds are too wide.
  std::optional<size_t> addVariable(Bounds bounds);
  /// False if that is seen to leave no point.
  bool constrain(Linear value, Bounds bounds);
  /// From the variables' own bounds alone.
  [[nodiscard]] Bounds roughRangeOf(const Linear& value) const;
  /// Also from a constraint on the same sum.
  [[nodiscard]] Bounds rangeOf(const Linear& value) const;
  /// The values of a variable with which `constraint` holds for some, or for all, values of the others.
  [[nodiscard]] Bounds valuesOf(size_t variable, const Constraint& constraint, With with) const;

  size_t size = 0;
  std::array<Bounds, kMostVariables> variables;
  std::vector<Constraint> constraints;
};

}  // namespace cusan
