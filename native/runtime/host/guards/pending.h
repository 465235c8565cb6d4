// The work on pinned memory that no thread has waited for yet.
#pragma once

#include <list>
#include <map>
#include <vector>

#include "runtime/engine/region.h"
#include "runtime/engine/vector_clock.h"
#include "runtime/host/guards/pages.h"
#include "runtime/host/watcher.h"

namespace cusan::guards {

/// One access by a stream's work or an MPI request.
struct Access {
  Region region;
  Direction direction;
  Moment moment;
  uint32_t operation;
  Pages::Claim claim;
  /// What it follows. Kept only while host functions are queued.
  VectorClock clock{};
  /// It is over for the host, and kept for a host function that is not ordered with it.
  bool over = false;
  /// Its races are reported, and its guard is down.
  bool spent = false;
  uint32_t races = 0;

  /// With the run of a host function, or with the host if that is null.
  [[nodiscard]] bool isConcurrent(const HostFunction::Turn* turn) const {
    if (turn == nullptr) return !over;
    return !turn->clock.covers(moment) && !turn->finished.covers(moment) && !clock.covers(turn->moment);
  }
};

/// A wait by any thread ends work for all, since the guards cannot see how threads tell each other.
class Pending {
 public:
  explicit Pending(Pages& pages) : pages_(pages) {}

  void add(Access access, const VectorClock& clock);
  void finish(const VectorClock& clock);
  void forget(Range range);
  void spend(Access& access);

  void functionQueued(HostFunction::Turn& turn);
  void functionEnded(const HostFunction::Turn& turn);

  /// Calls `visit` with each access that may have bytes in `range`. Never uses the heap.
  void near(Range range, auto visit) {
    const auto end = byStart_.lower_bound(range.end);
    for (auto it = byStart_.lower_bound(range.begin - std::min(range.begin, longest_)); it != end; ++it) {
      Access& access = *it->second;
      if (!access.spent && access.region.hull().end > range.begin) visit(access);
    }
  }

 private:
  using Queue = std::list<Access>;
  using Index = std::multimap<uintptr_t, Queue::iterator>;
  struct Functions {
    size_t count = 0;
    HostFunction::Turn latest;
  };

  [[nodiscard]] bool mayMeetFunction(const Access& access) const;
  Index::iterator erase(Index::iterator entry);
  void erase(Queue::iterator access);

  Pages& pages_;
  /// By lane, oldest first.
  std::map<Lane, Queue> queues_;
  Queue keptForFunctions_;
  Index byStart_;
  uint64_t longest_ = 0;
  VectorClock finished_;
  std::map<Lane, Functions> functions_;
};

}  // namespace cusan::guards
