#include "runtime/kernels/extents/polytope.h"

#include <numeric>
#include <utility>

namespace cusan {
namespace {

size_t firstVariable(const Linear& value) {
  return std::ranges::find_if(value.factors, [](int64_t factor) { return factor != 0; }) - value.factors.begin();
}

}  // namespace

Wide floorDivide(Wide dividend, int64_t divisor) {
  if (divisor == 1) return dividend;
  const Wide rounded = dividend < 0 ? dividend - (divisor - 1) : dividend;
  // Dividing 128 bits takes several times as long.
  return rounded == static_cast<int64_t>(rounded) ? static_cast<int64_t>(rounded) / divisor : rounded / divisor;
}

Bounds Bounds::over(int64_t factor) const {
  if (factor < 0) return times(-1).over(-factor);
  // What is infinite must stay so.
  constexpr Wide kFinite = kInfinite / 2;
  return {low < -kFinite ? -kInfinite : -floorDivide(-low, factor),
          high > kFinite ? kInfinite : floorDivide(high, factor)};
}

Linear Linear::plus(const Linear& other, int64_t times) const {
  Linear sum = *this;
  __builtin_add_overflow(constant, static_cast<Wide>(static_cast<unsigned __int128>(other.constant) * times),
                         &sum.constant);
  for (size_t i = 0; i < kMostVariables; ++i) {
    sum.factors[i] = static_cast<int64_t>(factors[i] + (static_cast<uint64_t>(other.factors[i]) * times));
  }
  return sum;
}

int64_t Linear::stride() const {
  int64_t divisor = 0;
  for (const int64_t factor : factors) {
    if (factor == 1 || factor == -1) return 1;
    if (factor != 0) divisor = std::gcd(divisor, factor);
  }
  return divisor;
}

std::optional<size_t> Polytope::addVariable(Bounds bounds) {
  if (size == kMostVariables || !Bounds{-kLargest, kLargest}.contains(bounds)) return std::nullopt;
  variables[size] = bounds;
  return size++;
}

Bounds Polytope::roughRangeOf(const Linear& value) const {
  Bounds range{value.constant, value.constant};
  for (size_t i = 0; i < size; ++i) {
    if (value.factors[i] == 0) continue;
    const Bounds term = variables[i].times(value.factors[i]);
    range = {range.low + term.low, range.high + term.high};
  }
  return range;
}

Bounds Polytope::rangeOf(const Linear& value) const {
  const Bounds rough = roughRangeOf(value);
  const size_t first = firstVariable(value);
  if (first == kMostVariables) return rough;
  for (const auto& [sum, bounds] : constraints) {
    if (sum.factors[first] == 0) continue;
    const int64_t scale = value.factors[first] / sum.factors[first];
    const auto inProportion = [&](int64_t mine, int64_t theirs) { return mine == Wide{theirs} * scale; };
    if (!std::ranges::equal(value.factors, sum.factors, inProportion)) continue;
    return bounds.within(roughRangeOf(sum)).times(scale).plus(value.constant);
  }
  return rough;
}

Bounds Polytope::valuesOf(size_t variable, const Constraint& constraint, With with) const {
  auto [rest, bounds] = constraint;
  const int64_t factor = std::exchange(rest.factors[variable], 0);
  auto [low, high] = roughRangeOf(rest);
  if (with == With::SomeOthers) std::swap(low, high);
  return Bounds{bounds.low - low, bounds.high - high}.over(factor).within(variables[variable]);
}

bool Polytope::constrain(Linear value, Bounds bounds) {
  for (size_t i = 0; i < size; ++i) {
    if (variables[i].low != variables[i].high) continue;
    value.constant += variables[i].low * value.factors[i];
    value.factors[i] = 0;
  }
  const Bounds rough = roughRangeOf(value);
  if (bounds.contains(rough)) return true;
  if (bounds.within(rough).empty()) return false;

  const int64_t scale = value.factors[firstVariable(value)] < 0 ? -value.stride() : value.stride();
  Constraint added{{0, value.factors}, bounds.plus(-value.constant).over(scale)};
  for (int64_t& factor : added.sum.factors) factor = factor == 0 ? 0 : factor / scale;
  const auto same = std::ranges::find(constraints, added.sum.factors, [](auto& old) { return old.sum.factors; });
  if (same != constraints.end()) {
    added.bounds = added.bounds.within(same->bounds);
    constraints.erase(same);
  }
  if (added.bounds.empty()) return false;
  for (size_t i = 0; i < size; ++i) {
    if (added.sum.factors[i] == 0) continue;
    variables[i] = valuesOf(i, added, With::SomeOthers);
    if (variables[i].empty()) return false;
  }
  if (!added.bounds.contains(roughRangeOf(added.sum))) constraints.push_back(added);
  return true;
}

}  // namespace cusan
