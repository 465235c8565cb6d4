#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "runtime/engine/memory.h"

namespace cusan {

/// Equal rows of bytes at equal distances, in up to three dimensions: a range, a matrix's column, a box in a volume.
/// Or rows of any sizes and distances, as a gather reads.
class Region {
 public:
  Region() = default;
  Region(Range row) : row_(row) {}

  /// Of rows that are in rising order, and neither empty nor adjacent.
  static Region of(std::span<const Range> rows) {
    if (rows.empty()) return {};
    const Range first = rows.front();
    const uint64_t stride = rows.size() > 1 ? rows[1].begin - first.begin : 0;
    const auto breaksStep = [&](Range a, Range b) { return b.begin - a.begin != stride || b.size() != a.size(); };
    if (std::ranges::adjacent_find(rows, breaksStep) == rows.end()) return Region(first).repeated(rows.size(), stride);
    Scatter scatter;
    scatter.rows.reserve(rows.size());
    for (const Range row : rows) {
      scatter.rows.push_back({row.begin - first.begin, row.end - first.begin});
      scatter.size += row.size();
    }
    Region result(Range{first.begin, rows.back().end});
    result.scatter_ = std::make_shared<const Scatter>(std::move(scatter));
    return result;
  }

  /// The distance wraps around, so it may be negative.
  [[nodiscard]] Region shifted(uint64_t distance) const {
    Region result = *this;
    result.row_ = {row_.begin + distance, row_.end + distance};
    return result;
  }

  /// `count` copies, `stride` bytes apart. Exact for two such steps, each with a stride that clears what it repeats.
  /// Otherwise the gaps of what is repeated are filled in, so the result holds more bytes, never fewer.
  [[nodiscard]] Region repeated(uint64_t count, uint64_t stride) const {
    if (count == 0 || size() == 0) return {};
    if (count == 1 || stride == 0) return *this;
    Region result = *this;
    if (dense() && stride <= row_.size()) {
      result.row_.end += (count - 1) * stride;
    } else if (dense()) {
      result.rows_ = {count, stride};
    } else if (!scatter_ && planes_.count == 1 && stride == rows_.count * rows_.stride) {
      result.rows_.count *= count;
    } else if (!scatter_ && planes_.count == 1 && stride >= hull().size()) {
      result.planes_ = {count, stride};
    } else {
      return Region(hull()).repeated(count, stride);
    }
    return result;
  }

  [[nodiscard]] bool dense() const { return rows_.count == 1 && !scatter_; }
  [[nodiscard]] bool scattered() const { return scatter_ != nullptr; }
  /// Without the gaps.
  [[nodiscard]] uint64_t size() const { return scatter_ ? scatter_->size : row_.size() * rows_.count * planes_.count; }
  /// From its first byte to its last.
  [[nodiscard]] Range hull() const { return {row_.begin, row_.end + rows_.reach() + planes_.reach()}; }

  /// The first row that ends after `address`.
  [[nodiscard]] std::optional<Range> rowFrom(uintptr_t address) const {
    if (address >= hull().end || size() == 0) return std::nullopt;
    if (scatter_) {
      const auto row =
          std::ranges::upper_bound(scatter_->rows, std::max(address, row_.begin) - row_.begin, {}, &Range::end);
      return Range{row_.begin + row->begin, row_.begin + row->end};
    }
    uint64_t offset = planes_.stepPast(row_.end + rows_.reach(), address);
    offset += rows_.stepPast(row_.end + offset, address);
    return Range{row_.begin + offset, row_.end + offset};
  }

  /// The first run of bytes that are in both.
  [[nodiscard]] std::optional<Range> overlap(const Region& other) const {
    if (hull().within(other.hull()).size() == 0 || inOtherColumns(other)) return std::nullopt;
    for (auto mine = rowFrom(other.row_.begin); mine;) {
      const auto theirs = other.rowFrom(mine->begin);
      if (!theirs) break;
      if (theirs->begin < mine->end) return mine->within(*theirs);
      mine = rowFrom(theirs->begin);
    }
    return std::nullopt;
  }

  bool operator==(const Region& other) const {
    if (row_ != other.row_ || rows_ != other.rows_ || planes_ != other.planes_) return false;
    return scatter_ == other.scatter_ || (scatter_ && other.scatter_ && scatter_->rows == other.scatter_->rows);
  }

 private:
  struct Scatter {
    /// From the region's first byte.
    std::vector<Range> rows;
    uint64_t size = 0;
  };

  struct Step {
    uint64_t count = 1;
    uint64_t stride = 0;

    [[nodiscard]] uint64_t reach() const { return (count - 1) * stride; }
    /// The least multiple of the stride that moves `end` past `address`.
    [[nodiscard]] uint64_t stepPast(uintptr_t end, uintptr_t address) const {
      return address < end || stride == 0 ? 0 : (((address - end) / stride) + 1) * stride;
    }
    bool operator==(const Step&) const = default;
  };

  /// Spares a walk over all rows in the usual case: different columns of one matrix.
  [[nodiscard]] bool inOtherColumns(const Region& other) const {
    const uint64_t pitch =
        std::gcd(std::gcd(rows_.stride, planes_.stride), std::gcd(other.rows_.stride, other.planes_.stride));
    if (pitch == 0) return false;
    const uint64_t distance = ((other.row_.begin % pitch) + pitch - (row_.begin % pitch)) % pitch;
    return distance >= row_.size() && distance + other.row_.size() <= pitch;
  }

  /// With a scatter, the hull.
  Range row_;
  Step rows_;
  Step planes_;
  std::shared_ptr<const Scatter> scatter_;
};

}  // namespace cusan
