#pragma once

#include <algorithm>
#include <cstdint>

namespace cusan {

/// The bytes from `begin` up to, but without, `end`.
struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static Range of(const void* start, uint64_t size) {
    const auto begin = reinterpret_cast<uintptr_t>(start);
    return {begin, begin + size};
  }
  [[nodiscard]] uint64_t size() const { return end - begin; }
  /// The part that lies in `other`, which may be empty.
  [[nodiscard]] Range within(Range other) const {
    const uintptr_t first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }
  [[nodiscard]] bool meets(Range other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Range&) const = default;
};

/// CUDA arrays are given ranges from here on, far above all addresses.
inline constexpr uintptr_t kFirstArray = uintptr_t{1} << 62;
constexpr bool isInArray(uintptr_t address) { return address >= kFirstArray; }

enum class Direction : uint8_t { Read, Write, Atomic };

/// Reads agree with reads and atomics with atomics.
constexpr bool conflict(Direction a, Direction b) { return a != b || a == Direction::Write; }

}  // namespace cusan
