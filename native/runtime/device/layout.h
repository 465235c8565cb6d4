// How exact mode divides its device memory between the shadow and the log.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "runtime/device/abi.h"

namespace cusan::device {

inline constexpr size_t kPageBytes = sizeof(Record) * kPlanes << kPageBits;

inline constexpr size_t kSmallestShadow = size_t{16} << 20;
inline constexpr size_t kLargestShadow = size_t{64} << 30;

/// What exact mode takes unless it is told: a twelfth of the device, and no more than a quarter of what is free.
constexpr size_t shadowBytesFor(size_t total, size_t free) {
  return std::clamp(std::min(total / 12, free / 4), kSmallestShadow, kLargestShadow);
}

/// `memory` is on the device, holds zeros, and has from `kSmallestShadow` to `kLargestShadow` bytes.
inline void layOut(Context& context, void* memory, size_t bytes) {
  constexpr size_t kMostNodes = size_t{1} << 26;
  const size_t nodes = std::min(std::bit_floor(bytes / 5 / kNodeBytes), kMostNodes);
  const size_t logBytes = nodes * (kNodeBytes + sizeof(uint64_t));
  const size_t pages = (bytes - logBytes) / (kPageBytes + sizeof(PageOwner));
  auto* start = static_cast<std::byte*>(memory);
  context.log = {reinterpret_cast<Node*>(start), reinterpret_cast<uint64_t*>(start + (nodes * kNodeBytes)),
                 static_cast<uint32_t>(std::countr_zero(nodes))};
  context.shadow = {reinterpret_cast<Record*>(start + logBytes),
                    reinterpret_cast<PageOwner*>(start + logBytes + (pages * kPageBytes)),
                    static_cast<uint32_t>(pages)};
}

}  // namespace cusan::device
