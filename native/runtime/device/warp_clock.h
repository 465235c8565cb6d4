// A vector clock over the meetings of a warp's lanes since the last block barrier.
#pragma once

#include "runtime/device/machine.h"

namespace cusan::device {

inline constexpr uint32_t kWarpSize = 32;

/// Most meetings are of the whole warp. They leave `known` alone, so that they cost no more than a counter.
struct alignas(8) WarpClock {
  /// Stamps this lane's accesses. After a meeting, it is above every earlier stamp of those who met.
  uint16_t tick;
  /// The tick after the last meeting of the whole warp.
  uint16_t floor;
  /// The lanes heard of since, directly or through others. Only their entries in `known` count.
  uint32_t heard;
  /// The tick after the last meeting with some of `heard`.
  uint16_t met;
  std::array<uint16_t, kWarpSize> known;
};

CUSAN_INLINE void restart(WarpClock& clock, uint32_t tick = 0) {
  clock.tick = clock.floor = static_cast<uint16_t>(tick);
  clock.heard = 0;
}

CUSAN_INLINE uint32_t tickAfter(uint32_t tick) { return tick < largest(kTickBits) ? tick + 1 : tick; }

/// What `lane` stamped with less than this came before what this lane does now.
CUSAN_INLINE uint32_t horizonOf(const WarpClock& clock, uint32_t lane) {
  return (clock.heard >> lane & 1) != 0 ? clock.known[lane] : clock.floor;
}

/// For each of `lanes`.
CUSAN_INLINE void meet(WarpClock& clock, uint32_t lanes) {
  const uint32_t tick = tickAfter(maxInWarp(lanes, clock.tick));
  if (lanes == ~0U) return restart(clock, tick);
  const uint32_t heard = orInWarp(lanes, clock.heard) | lanes;
  for (uint32_t rest = heard; rest != 0; rest &= rest - 1) {
    const uint32_t lane = lowestBit(rest);
    clock.known[lane] = (lanes >> lane & 1) != 0 ? tick : maxInWarp(lanes, horizonOf(clock, lane));
  }
  clock.tick = clock.met = static_cast<uint16_t>(tick);
  clock.heard = heard;
}

}  // namespace cusan::device
