// The bytes that a launch touches through one pointer, as boxes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/engine/region.h"

namespace cusan {

/// `count` copies of something, `stride` bytes apart.
struct Axis {
  int64_t stride = 0;
  int64_t count = 1;

  [[nodiscard]] int64_t reach() const { return (count - 1) * stride; }
  auto operator<=>(const Axis&) const = default;
};

/// Beyond every address, and small enough to be added many times over.
inline constexpr int64_t kFarthest = int64_t{1} << 57;

struct Box {
  /// From the pointer.
  int64_t first = -kFarthest;
  /// The bytes of a row, the rows of a plane, and the planes. Each stride clears what it repeats.
  std::array<Axis, 3> axes{{{1, 2 * kFarthest}}};
  /// Bits of `Uses`.
  uint32_t uses = 0;
  /// Every byte of it is touched. Otherwise it only holds those that are.
  bool exact = false;

  [[nodiscard]] int64_t end() const { return first + axes[0].count + axes[1].reach() + axes[2].reach(); }
  [[nodiscard]] Region at(uintptr_t pointer) const {
    const uintptr_t begin = pointer + first;
    return Region({begin, begin + axes[0].count})
        .repeated(axes[1].count, axes[1].stride)
        .repeated(axes[2].count, axes[2].stride);
  }
};

using Footprint = std::vector<Box>;

/// Adds the bytes at `start.first` plus a step along each of any number of axes, with the other fields of `start`.
void addLattice(Footprint& footprint, Box start, std::vector<Axis> axes);

/// Joins neighbours, drops boxes that say nothing more than another, and puts exact boxes and writes first.
void tidy(Footprint& footprint);

/// Adds the parts of `box` from offset `begin` up to `end`.
void addClamped(Footprint& footprint, const Box& box, int64_t begin, int64_t end);

}  // namespace cusan
