#include "runtime/kernels/extents/walk.h"

#include "runtime/kernels/extents/image.h"

namespace cusan {

void Walk::addAccess(Footprint& footprint, const GuardedAccess& access) {
  for (choices_ = 0;;) {
    addWay(footprint, access);
    // The next walk turns off at the last fork that has a way left.
    while (forks_ > 0 && ((choices_ >> (forks_ - 1)) & 1) != 0) choices_ ^= 1U << --forks_;
    if (forks_ == 0) return;
    choices_ |= 1U << (forks_ - 1);
  }
}

void Walk::addWay(Footprint& footprint, const GuardedAccess& access) {
  forgetAfter(0);
  divisions_.clear();
  points_.size = 0;
  points_.constraints.clear();
  forks_ = 0;
  exact_ = true;
  deserted_ = false;

  test(access.guard, true);
  Value offset = integerOf(access.offset, true);
  const Value size = integerOf(access.size, false);
  const Bounds sizes = size ? points_.rangeOf(*size) : Bounds{};
  if (deserted_ || sizes.high <= 0) return;
  if (!offset || sizes.high > kLargest) return footprint.push_back({.uses = access.uses});
  const Box element{0, {{{1, static_cast<int64_t>(sizes.high)}}}, access.uses, exact_ && sizes.low == sizes.high};
  addImage(footprint, points_, *offset, element);
}

void Walk::remember(StepId id, const Value& value) {
  slots_[id] = known_.size();
  known_.emplace_back(id, value);
}

void Walk::forgetAfter(size_t count) {
  for (; known_.size() > count; known_.pop_back()) slots_[known_.back().first] = kUnseen;
}

}  // namespace cusan
