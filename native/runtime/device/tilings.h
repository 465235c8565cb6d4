// What a tensor map describes. Its own 128 bytes are opaque, so the host keeps the arguments that it was encoded from.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/common/token.h"

namespace cusan::device {

inline constexpr uint32_t kMostAxes = 5;
inline constexpr uint32_t kMapWords = 16;

struct alignas(16) Tiling {
  uint64_t start;
  /// In elements.
  std::array<uint64_t, kMostAxes> sizes;
  /// In bytes. The first is an element's size.
  std::array<uint64_t, kMostAxes> strides;
  /// How many elements a box has along each axis, and how many elements apart they lie.
  std::array<uint16_t, kMostAxes> counts;
  std::array<uint16_t, kMostAxes> steps;
};

/// Never 0.
constexpr uint64_t keyOfMap(const uint64_t* map) {
  uint64_t key = 0;
  for (uint32_t word = 0; word < kMapWords; ++word) {
    key = (key ^ map[word]) * kGoldenRatio;
    key ^= key >> 29;
  }
  return key | uint64_t{1} << 63;
}

/// Host memory that kernels read. A new map takes the place of the one in its set that was encoded longest ago.
struct Tilings {
  static constexpr uint32_t kSets = 2048;
  static constexpr uint32_t kWays = 8;

  struct Set {
    /// 0 while the tiling is being written.
    std::array<uint64_t, kWays> keys;
    std::array<Tiling, kWays> tilings;
  };

  std::array<Set, kSets> sets;
};

}  // namespace cusan::device
