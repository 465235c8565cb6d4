// The pending accesses to memory, as intervals: an access costs the same whatever its size.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "runtime/engine/address_map.h"
#include "runtime/engine/region.h"
#include "runtime/engine/vector_clock.h"

namespace cusan {

struct Access {
  Moment moment;
  Direction direction = Direction::Read;
  /// The caller's name for the work.
  uint32_t operation = 0;
  /// The caller's count of what came before it.
  uint64_t serial = 0;
  /// Where in the program it comes from.
  const void* place = nullptr;
  /// Its bytes are certain. It outlasts later accesses from its place whose bytes are not, as a report can rest on it.
  bool exact = true;
  bool followsUnseenWait = false;

  bool operator==(const Access&) const = default;
};

struct Conflict {
  Access earlier;
  /// If either access has gaps, only the first run of the bytes that they share.
  Range overlap;
};

class AccessMap {
 public:
  /// Past these, the older half of what is pending is dropped. See `meetsDropped`.
  static constexpr size_t kMostIntervals = 1 << 16;
  static constexpr size_t kMostStrided = 1 << 10;

  /// Adds an access whose predecessors are `clock`, and returns the earlier ones that it races with.
  /// Accesses that `finished` covers can race with nothing any more, and are forgotten on the way.
  std::vector<Conflict> record(const Region& region, const Access& access, const VectorClock& clock,
                               const VectorClock& finished);
  /// The pending accesses that one to `region` would race with. Some may come more than once.
  [[nodiscard]] std::vector<Access> rivalsOf(const Region& region, Direction direction, const VectorClock& clock,
                                             const VectorClock& finished) const;
  /// `range`, and as much of `bounds` on either side of it as holds `intervals` intervals.
  [[nodiscard]] Range around(Range range, Range bounds, size_t intervals) const;
  /// Whether an access to `range` could race with one that was dropped.
  [[nodiscard]] bool meetsDropped(Range range, const VectorClock& clock, const VectorClock& finished) const;
  /// Whether every byte of `range` has a pending atomic access that `clock` does not follow.
  [[nodiscard]] bool hasConcurrentAtomics(Range range, const VectorClock& clock) const;
  /// Some may come more than once, and some may have finished.
  void forEach(auto visit) const {
    for (const Strided& it : strided_) visit(it.access);
    for (const auto& entry : intervals_.tree()) std::ranges::for_each(entry.second.accesses, visit);
  }
  /// For memory that is freed.
  void forget(Range range);

  [[nodiscard]] size_t intervalCount() const { return intervals_.tree().size() + strided_.size(); }
  /// How many pending intervals were dropped since the last call.
  uint64_t takeDropped() { return std::exchange(dropped_, 0); }

 private:
  struct Interval {
    uintptr_t end;
    LibcVector<Access> accesses;
    /// When it was last touched, in calls of `record`.
    uint64_t age = 0;
  };
  using Intervals = AddressMap<Interval>;
  struct Strided {
    /// Most accesses lie elsewhere, and are told so by this alone.
    Range hull;
    Region region;
    Access access;
  };
  /// All that one lane has had dropped.
  struct Dropped {
    uint64_t tick = 0;
    Range hull;
  };
  /// One call of `record`.
  struct Visit;

  void checkStrided(Visit& visit);
  void checkIntervals(Visit& visit);
  /// Checks too, in the same walk.
  void addToIntervals(Visit& visit);
  void addToStrided(const Visit& visit);
  void drop(const Access& access, Range where);
  /// Makes `address` a boundary, and returns the first interval at or after it.
  Intervals::Place splitAt(uintptr_t address);
  /// Ends an interval at `address`, which lies inside it, and returns the rest.
  Intervals::Place split(Intervals::Place interval, uintptr_t address);
  /// Removes what has finished, and then the oldest if there are still too many.
  void sweep(const VectorClock& finished);

  Intervals intervals_;
  /// Regions with gaps, oldest first. As intervals, a column would cost as much as it has rows.
  std::vector<Strided> strided_;
  uint64_t records_ = 0;
  size_t sweepAt_ = 0;
  uint64_t dropped_ = 0;
  std::map<Lane, Dropped> droppedByLane_;
};

}  // namespace cusan
