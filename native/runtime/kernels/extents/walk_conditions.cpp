#include <utility>

#include "runtime/kernels/extents/walk.h"

namespace cusan {
namespace {

/// An access is walked at most 2 to this power times.
constexpr uint32_t kMostForks = 7;

std::optional<bool> opposite(std::optional<bool> truth) { return truth ? std::optional(!*truth) : std::nullopt; }

}  // namespace

Walk::Truth Walk::test(StepId id, Truth wanted) {
  const Step& step = steps_[id];
  Truth holds;
  if (slots_[id] != kUnseen || step.op < Op::Less || step.op > Op::While) {
    if (const Value bit = integerOf(id, false)) holds = isNonNegative(bit->plus(-1), wanted);
  } else {
    if (!deserted_) holds = compare(step, wanted);
    remember(id, holds ? Value(Linear{*holds ? 1 : 0}) : std::nullopt);
  }
  if (wanted) exact_ &= holds.has_value();
  deserted_ |= wanted && holds && wanted != holds;
  return holds;
}

Walk::Truth Walk::compare(const Step& step, Truth wanted) {
  if (step.op == Op::Not) return opposite(test(step.a, opposite(wanted)));
  if (step.op == Op::While) return wanted == true && !open_ ? enterLoop(step) : test(step.b, wanted);
  if (step.op == Op::Both) {
    const Truth first = test(step.a, wanted == true ? wanted : std::nullopt);
    if (first == true) return test(step.b, wanted);
    // An unknown condition does not undo what a later one rules out.
    if (!first && wanted == true) test(step.b, wanted);
    return first;
  }
  // Either reading tells whether two values are equal, and indices near zero do not wrap as signed ones.
  const bool isSigned = step.op == Op::Equal || step.value != 0;
  const Value a = integerOf(step.a, isSigned);
  const Value b = integerOf(step.b, isSigned);
  if (!a || !b) return std::nullopt;
  const Linear lead = b->plus(*a, -1);
  return step.op == Op::Equal ? isZero(lead, wanted) : isNonNegative(lead.plus(-1), wanted);
}

Walk::Truth Walk::isZero(const Linear& value, Truth wanted) {
  if (variesInOpenLoop(value) && wanted == false) {
    // `p != end` is `p < end`, if `p` starts no further and cannot jump over it.
    const Linear left = value.times(value.factors[open_->counter] < 0 ? 1 : -1);
    const int64_t step = -left.factors[open_->counter];
    const bool arrives = left.stride() == step && left.constant % step == 0 && points_.rangeOf(left).low >= 0;
    return arrives ? opposite(isNonNegative(left.plus(-1), true)) : std::nullopt;
  }
  const Truth notBelow = isNonNegative(value, wanted == true ? wanted : std::nullopt);
  return notBelow == true ? isNonNegative(value.times(-1), wanted) : notBelow;
}

Walk::Truth Walk::isNonNegative(const Linear& value, Truth wanted) {
  if (deserted_) return std::nullopt;
  if (variesInOpenLoop(value)) {
    if (wanted) open_->demands.push_back(*wanted ? value : value.times(-1).plus(-1));
    return wanted;
  }
  const Bounds range = points_.rangeOf(value);
  if (range.low >= 0 || range.high < 0) return range.low >= 0;
  const Truth holds = wanted ? wanted : fork();
  if (holds) deserted_ = !points_.constrain(value, *holds ? Bounds{.low = 0} : Bounds{.high = -1});
  return holds;
}

Walk::Truth Walk::fork() {
  if (forks_ == kMostForks) return std::nullopt;
  return ((choices_ >> forks_++) & 1) != 0;
}

Walk::Truth Walk::enterLoop(const Step& step) {
  if (slots_[step.a] != kUnseen) {
    const Value counter = known_[slots_[step.a]].second;
    if (counter) return testAgain(step, std::ranges::find(counter->factors, 1) - counter->factors.begin());
  }
  const Polytope before = points_;
  const size_t knownBefore = known_.size();
  const size_t divisionsBefore = divisions_.size();
  const auto counter = points_.addVariable({0, 0});
  if (!counter) return std::nullopt;
  remember(step.a, Linear::variable(*counter));
  open_ = OpenLoop{*counter, {}, {}};
  const Truth holds = test(step.b, true);
  const OpenLoop loop = *std::exchange(open_, std::nullopt);
  if (deserted_ || boundCounter(loop)) return holds;
  points_ = before;
  forgetAfter(knownBefore);
  divisions_.resize(divisionsBefore);
  return std::nullopt;
}

/// The test was read as if nothing in it overflowed. That is so if nothing has by the first round in which it fails.
bool Walk::boundCounter(const OpenLoop& loop) {
  Polytope tested = points_;
  Bounds& rounds = points_.variables[loop.counter] = {0, kLargest};
  for (const Linear& demand : loop.demands) {
    // A demand that gets easier with each round ends the loop at once or never.
    const bool ends = demand.factors[loop.counter] < 0;
    exact_ &= ends;
    if (ends && !points_.constrain(demand, {.low = 0})) return deserted_ = true;
  }
  tested.variables[loop.counter].high = rounds.high + 1;
  return rounds.high < kLargest &&
         std::ranges::all_of(
             loop.assumptions,
             [&](const auto& assumed) { return assumed.bounds.contains(tested.roughRangeOf(assumed.sum)); });
}

/// A second way out of a loop, such as `if (i >= n) break`. It is read as a condition on this round alone, which is
/// exact if a round that passes it implies that all before did.
Walk::Truth Walk::testAgain(const Step& step, size_t counter) {
  const bool negated = steps_[step.b].op == Op::Not;
  const Step& comparison = steps_[negated ? steps_[step.b].a : step.b];
  const uint32_t forksBefore = forks_;
  const size_t divisionsBefore = divisions_.size();
  const Truth holds = test(step.b, true);
  if (comparison.op != Op::Less || forks_ != forksBefore || divisions_.size() != divisionsBefore) return std::nullopt;
  const Value a = integerOf(comparison.a, comparison.value != 0);
  const Value b = integerOf(comparison.b, comparison.value != 0);
  const bool tightens = a && b && (b->factors[counter] - a->factors[counter]) * (negated ? -1 : 1) <= 0;
  return tightens && divisionsBefore == 0 ? holds : std::nullopt;
}

}  // namespace cusan
