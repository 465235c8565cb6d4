#include "runtime/kernels/extents/footprint.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "runtime/common/formula.h"

namespace cusan {
namespace {

/// Each box costs a look-up at every launch.
constexpr size_t kMostBoxes = 32;
constexpr int64_t kMostCopies = 8;

/// Makes `box` the lattice of `axes`, which are sorted and start with stride 1. Returns how many of them it could take.
size_t fold(Box& box, std::span<const Axis> axes) {
  box.axes = {{{1, 1}}};
  size_t top = 0;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Axis& next = axes[i];
    Axis& last = box.axes[top];
    if (next.count == 1) continue;
    if (next.stride % last.stride == 0 && next.stride / last.stride <= last.count) {
      last.count += next.reach() / last.stride;
    } else if (top + 1 < box.axes.size() && next.stride >= box.end() - box.first) {
      box.axes[++top] = next;
    } else {
      return i;
    }
  }
  return axes.size();
}

/// Whether `a` holds all of `b`, as far as is quickly seen.
bool holds(const Box& a, const Box& b) {
  if (a.axes[1].count == 1) return a.first <= b.first && b.end() <= a.end();
  int64_t distance = b.first - a.first;
  for (size_t i = a.axes.size(); i-- > 0 && distance >= 0;) {
    const Axis& axis = a.axes[i];
    const int64_t steps = axis.count == 1 ? 0 : distance / axis.stride;
    if ((b.axes[i].count > 1 && b.axes[i].stride != axis.stride) || steps + b.axes[i].count > axis.count) return false;
    distance -= steps * axis.stride;
  }
  return distance == 0;
}

bool saysAllOf(const Box& a, const Box& b) {
  return ((a.uses & kWrites) != 0 || (b.uses & ~a.uses) == 0) && (a.exact || !b.exact) && holds(a, b);
}

/// Extends `a` by `b`, which starts no earlier, if the two differ along one axis only and leave no gap there.
bool join(Box& a, const Box& b) {
  if (a.uses != b.uses || a.exact != b.exact) return false;
  const int64_t distance = b.first - a.first;
  for (size_t i = 0; i < a.axes.size(); ++i) {
    auto axes = a.axes;
    axes[i] = b.axes[i];
    if (axes != b.axes) continue;
    const int64_t stride = std::max(a.axes[i].stride, b.axes[i].stride);
    const auto fits = [&](const Axis& axis) { return axis.count == 1 || axis.stride == stride; };
    if (stride == 0 || !fits(a.axes[i]) || !fits(b.axes[i])) continue;
    if (distance % stride != 0 || distance / stride > a.axes[i].count) continue;
    axes[i] = {stride, std::max(a.axes[i].count, (distance / stride) + b.axes[i].count)};
    Box joined = a;
    if (fold(joined, axes) != axes.size()) continue;
    a = joined;
    return true;
  }
  return false;
}

bool joinOnce(Footprint& footprint) {
  const size_t before = footprint.size();
  for (size_t i = 0; i < footprint.size(); ++i) {
    for (size_t j = i + 1; j < footprint.size();) {
      const bool replaces = saysAllOf(footprint[j], footprint[i]) && footprint[j].first == footprint[i].first;
      if (replaces) footprint[i] = footprint[j];
      if (replaces || saysAllOf(footprint[i], footprint[j]) || join(footprint[i], footprint[j])) {
        footprint.erase(footprint.begin() + static_cast<ptrdiff_t>(j));
      } else {
        ++j;
      }
    }
  }
  return footprint.size() < before;
}

/// One box for each kind of use, from its first byte to its last. The boxes are in order.
Footprint hullsOf(const Footprint& footprint) {
  Footprint hulls;
  for (const Box& box : footprint) {
    auto hull = std::ranges::find(hulls, box.uses, &Box::uses);
    if (hull == hulls.end()) hull = hulls.insert(hull, {box.first, {{{1, 1}}}, box.uses, false});
    hull->axes[0].count = std::max(hull->end(), box.end()) - hull->first;
  }
  return hulls;
}

}  // namespace

void addLattice(Footprint& footprint, Box start, std::vector<Axis> axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.count == 1; });
  std::ranges::sort(axes);
  const size_t stuck = fold(start, axes);
  if (stuck == axes.size()) return footprint.push_back(start);
  const auto shortest =
      std::ranges::min_element(axes.begin() + (axes[0].stride == 1 ? 1 : 0), axes.end(), {}, &Axis::count);
  if (shortest->count <= kMostCopies && footprint.size() < kMostBoxes) {
    const Axis copies = *shortest;
    axes.erase(shortest);
    for (int64_t i = 0; i < copies.count; ++i, start.first += copies.stride) addLattice(footprint, start, axes);
    return;
  }
  // One finer axis holds all the points of two, and more.
  const int64_t stride = std::gcd(axes[stuck - 1].stride, axes[stuck].stride);
  axes[stuck - 1] = {stride, ((axes[stuck - 1].reach() + axes[stuck].reach()) / stride) + 1};
  axes[stuck].count = 1;
  start.exact = false;
  addLattice(footprint, start, std::move(axes));
}

void tidy(Footprint& footprint) {
  std::ranges::sort(footprint, {}, &Box::first);
  while (joinOnce(footprint)) {
  }
  if (footprint.size() > kMostBoxes) footprint = hullsOf(footprint);
  std::ranges::sort(footprint, {},
                    [](const Box& box) { return std::tuple(!box.exact, (box.uses & kWrites) == 0, box.first); });
}

void addClamped(Footprint& footprint, const Box& box, int64_t begin, int64_t end) {
  if (box.end() <= begin || end <= box.first) return;
  if (begin <= box.first && box.end() <= end) return footprint.push_back(box);
  const size_t top = box.axes[2].count > 1 ? 2 : box.axes[1].count > 1 ? 1 : 0;
  const auto [stride, count] = box.axes[top];
  const auto slice = [&](int64_t from, int64_t to) {
    Box part = box;
    part.first += from * stride;
    part.axes[top].count = to - from;
    if (from < to) addClamped(footprint, part, begin, end);
  };
  // Of the slices that reach into the range, only the first and the last can stick out of it.
  const int64_t firstEnd = box.end() - box.axes[top].reach();
  const int64_t from = firstEnd > begin ? 0 : ((begin - firstEnd) / stride) + 1;
  const int64_t to = std::min(count, ((end - 1 - box.first) / stride) + 1);
  const int64_t wholeFrom = std::min(to, from + (box.first + (from * stride) < begin ? 1 : 0));
  const int64_t wholeTo = std::max(wholeFrom, to - (firstEnd + ((to - 1) * stride) > end ? 1 : 0));
  slice(from, wholeFrom);
  slice(wholeFrom, wholeTo);
  slice(wholeTo, to);
}

}  // namespace cusan
