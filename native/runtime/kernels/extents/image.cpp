// Once no constraint ties two variables together, each variable is an axis of a lattice of addresses. The steps here
// remove constraints without changing the set of addresses. If some remain, ignoring them can only add addresses.
#include "runtime/kernels/extents/image.h"

#include <cstdlib>
#include <utility>

namespace cusan {
namespace {

constexpr int kMostParts = 24;

struct Image {
  Polytope points;
  Linear offset;

  /// Narrows the variables, and drops the constraints that then go without saying. False if no point is left.
  bool restate() {
    return std::ranges::all_of(std::exchange(points.constraints, {}),
                               [&](const auto& old) { return points.constrain(old.sum, old.bounds); });
  }

  /// `blockIdx * blockDim + threadIdx` is one variable, if neither occurs in any other way.
  bool merge(size_t fine, size_t coarse, int64_t ratio) {
    Bounds& bounds = points.variables[fine];
    const auto inRatio = [&](const Linear& sum) { return sum.factors[coarse] == Wide{sum.factors[fine]} * ratio; };
    if (ratio == 0 || std::abs(ratio) > bounds.high - bounds.low + 1 || !inRatio(offset) ||
        !std::ranges::all_of(points.constraints, inRatio, &Polytope::Constraint::sum)) {
      return false;
    }
    const Bounds both = points.roughRangeOf(Linear::variable(fine).plus(Linear::variable(coarse), ratio));
    if (!Bounds{-kLargest, kLargest}.contains(both)) return false;
    bounds = both;
    points.variables[coarse] = {0, 0};
    return true;
  }

  /// A variable that occurs in one constraint and nowhere else only loosens that constraint.
  bool project(Polytope::Constraint& constraint, size_t variable) {
    auto& [sum, bounds] = constraint;
    const auto occurs = [&](const auto& other) { return other.sum.factors[variable] != 0; };
    if (offset.factors[variable] != 0 || std::abs(sum.factors[variable]) > bounds.high - bounds.low + 1 ||
        std::ranges::count_if(points.constraints, occurs) > 1) {
      return false;
    }
    const Bounds term = points.variables[variable].times(std::exchange(sum.factors[variable], 0));
    bounds = {bounds.low - term.high, bounds.high - term.low};
    return true;
  }

  bool removeVariable() {
    for (auto& constraint : points.constraints) {
      const Factors& factors = constraint.sum.factors;
      for (size_t i = 0; i < points.size; ++i) {
        if (factors[i] == 0) continue;
        for (size_t j = 0; j < points.size; ++j) {
          if (j != i && factors[j] != 0 && merge(i, j, factors[j] / factors[i])) return true;
        }
        if (project(constraint, i)) return true;
      }
    }
    return false;
  }

  /// False if no point is left.
  bool simplify() {
    while (restate()) {
      if (!removeVariable()) return true;
    }
    return false;
  }

  /// Replaces a variable by what an equation says of it: `i % 2 == 1` turns `i` into `2 q + 1`.
  bool solveFor(const Polytope::Constraint equation, size_t variable) {
    const int64_t sign = equation.sum.factors[variable];
    if (equation.bounds.low != equation.bounds.high || std::abs(sign) != 1) return false;
    const Linear zero = equation.sum.plus(-equation.bounds.low).times(sign);
    Image solved = *this;
    const auto replaceIn = [&](Linear& sum) {
      const auto small = [&](int64_t factor) {
        return Bounds{-kLargest, kLargest}.contains(Bounds{0, 1}.times(factor).times(sum.factors[variable]));
      };
      if (!std::ranges::all_of(zero.factors, small)) return false;
      sum = sum.plus(zero, -sum.factors[variable]);
      return sum.isSmall();
    };
    solved.points.constraints.push_back({Linear::variable(variable), points.variables[variable]});
    if (!replaceIn(solved.offset) ||
        !std::ranges::all_of(solved.points.constraints, replaceIn, &Polytope::Constraint::sum)) {
      return false;
    }
    *this = std::move(solved);
    return true;
  }

  bool solveEquation() {
    for (const auto& constraint : points.constraints) {
      for (size_t i = 0; i < points.size; ++i) {
        if (solveFor(constraint, i)) return true;
      }
    }
    return false;
  }

  /// Ignores the constraints.
  void addTo(Footprint& footprint, Box element) const {
    const Bounds range = points.roughRangeOf(offset);
    if (!Bounds{-kFarthest, kFarthest}.contains(range)) return footprint.push_back({.uses = element.uses});
    std::vector<Axis> axes{element.axes[0]};
    for (size_t i = 0; i < points.size; ++i) {
      const auto [low, high] = points.variables[i];
      if (offset.factors[i] != 0) axes.push_back({std::abs(offset.factors[i]), static_cast<int64_t>(high - low + 1)});
    }
    element.first = static_cast<int64_t>(range.low);
    addLattice(footprint, element, std::move(axes));
  }
};

/// Splits a simplified image until no part has constraints, such as into the full blocks and the last one.
bool addInParts(Footprint& footprint, Image image, const Box& element, int& partsLeft) {
  while (image.solveEquation()) {
    if (!image.simplify()) return true;
  }
  if (image.points.constraints.empty()) {
    image.addTo(footprint, element);
    return true;
  }
  const auto& constraint = image.points.constraints.front();
  const Factors& factors = constraint.sum.factors;
  const size_t coarsest =
      std::ranges::max_element(factors, {}, [](int64_t f) { return std::abs(f); }) - factors.begin();
  const Bounds all = image.points.variables[coarsest];
  Bounds middle = image.points.valuesOf(coarsest, constraint, Polytope::With::AllOthers);
  if (middle.empty() && all.high - all.low >= partsLeft) return false;
  if (middle.empty()) middle = {all.low, all.low};
  for (const Bounds values : {Bounds{all.low, middle.low - 1}, middle, Bounds{middle.high + 1, all.high}}) {
    if (values.empty()) continue;
    if (--partsLeft < 0) return false;
    Image part = image;
    part.points.variables[coarsest] = values;
    if (part.simplify() && !addInParts(footprint, std::move(part), element, partsLeft)) return false;
  }
  return true;
}

}  // namespace

void addImage(Footprint& footprint, Polytope points, const Linear& offset, const Box& element) {
  Image image{std::move(points), offset};
  if (!image.simplify()) return;
  if (image.points.constraints.empty()) return image.addTo(footprint, element);
  const size_t before = footprint.size();
  int partsLeft = kMostParts;
  if (addInParts(footprint, image, element, partsLeft)) return;
  footprint.resize(before);
  image.addTo(footprint, {.axes = element.axes, .uses = element.uses});
}

}  // namespace cusan
