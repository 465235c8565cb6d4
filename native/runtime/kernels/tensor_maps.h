// No patch sees a tensor copy. But the map that it goes by is made by the driver, and passed as an argument.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "runtime/engine/region.h"

namespace cusan {

/// What a map covers, from the arguments of cuTensorMapEncodeTiled.
inline Region tiledRegion(unsigned type, unsigned rank, uintptr_t start, const uint64_t* sizes,
                          const uint64_t* strides) {
  // By CUtensorMapDataType. The packed types that follow take at most a byte.
  constexpr std::array<uint8_t, 13> kBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  Region region(Range{start, start + (sizes[0] * (type < kBytes.size() ? kBytes[type] : 1))});
  for (unsigned axis = 1; axis < rank; ++axis) region = region.repeated(sizes[axis], strides[axis - 1]);
  return region;
}

/// The detector's lock guards it.
class TensorMaps {
 public:
  static TensorMaps& instance() {
    static auto* maps = new TensorMaps;
    return *maps;
  }

  void add(const void* map, const Region& region) {
    // Most are made anew for each launch, so few that are this old are still in use.
    constexpr size_t kMost = 1 << 16;
    if (recent_.size() == kMost) older_ = std::exchange(recent_, {});
    if (recent_.empty()) std::erase_if(neverPassed_, [&](const auto& it) { return !older_.contains(it.first); });
    const size_t hash = hashOf(map);
    if (recent_.insert_or_assign(hash, region).second && !older_.contains(hash)) neverPassed_[hash] = region;
  }

  /// What the maps cover that no launch has had among its arguments. Kernels may find those in memory.
  [[nodiscard]] const std::map<size_t, Region>& neverPassed() const { return neverPassed_; }

  /// What the maps among a launch's arguments cover, by the words that they begin at.
  [[nodiscard]] std::map<size_t, Region> in(std::span<const uint64_t> words) {
    std::map<size_t, Region> regions;
    // Their alignment is 64 bytes, but from the start of constant memory, where the arguments do not begin.
    for (size_t at = 0; !recent_.empty() && at + kWords <= words.size(); at += 2) {
      if (words[at] == 0) continue;
      const size_t hash = hashOf(&words[at]);
      const auto& holder = recent_.contains(hash) ? recent_ : older_;
      const auto it = holder.find(hash);
      if (it == holder.end()) continue;
      regions[at] = it->second;
      neverPassed_.erase(hash);
    }
    return regions;
  }

 private:
  static constexpr size_t kWords = 16;

  static size_t hashOf(const void* map) {
    return std::hash<std::string_view>()({static_cast<const char*>(map), kWords * sizeof(uint64_t)});
  }

  std::unordered_map<size_t, Region> recent_;
  std::unordered_map<size_t, Region> older_;
  std::map<size_t, Region> neverPassed_;
};

}  // namespace cusan
