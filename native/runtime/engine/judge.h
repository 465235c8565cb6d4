// Holds each access against the pending ones, and says what follows: a report where both ends' bytes are known, and
// otherwise a gap, so that a run is never clean for want of knowledge.
#pragma once

#include <map>
#include <set>

#include "runtime/engine/access_map.h"
#include "runtime/engine/latest.h"
#include "runtime/engine/unseen_order.h"
#include "runtime/engine/work.h"
#include "runtime/report/races.h"

namespace cusan {

/// Where a piece of work stands in the order.
struct Standing {
  Moment moment;
  /// What precedes it.
  const VectorClock& clock;
  /// What can race with nothing any more.
  const VectorClock& over;
};

class Judge {
 public:
  Judge(const Allocations& allocations, const Operations& operations)
      : allocations_(allocations), operations_(operations) {}

  void track(const Touch& touch, uint32_t operation, const Standing& standing);
  /// Work that may touch anything.
  void trackUnchecked(const char* name, const Standing& standing);
  UnseenOrder& unseenOrder() { return unseenOrder_; }
  /// What `name` says may have told the host that `work` is over. What `finished` covers is so for sure.
  void mayBeOver(const char* name, const VectorClock& work, const VectorClock& finished);
  /// A thread has waited for that work, and has yet to return from its call.
  void awaitedUntold(const VectorClock& work) { awaitedUntold_.join(work); }
  /// The work that `clock` covers has very likely finished, though nothing promises it.
  void likelyOver(const VectorClock& clock) { likelyOver_.join(clock); }
  /// A framework has found that work finished, and may give its memory to new tensors. The program is not told.
  void overForReuse(const VectorClock& clock) { overForReuse_.join(clock); }
  void overForPinned(const VectorClock& clock) { overForPinned_.join(clock); }
  /// Settles what was held back, as the process ends.
  void finish();

  /// Whether any pending access could race with work that follows `clock`.
  bool busyBeside(const VectorClock& clock, const VectorClock& over) {
    return accessed_.beside(clock, over) != nullptr;
  }
  /// The pending accesses that one to `region` would race with.
  [[nodiscard]] std::vector<Access> rivalsOf(const Region& region, Direction direction, const Standing& standing) const;
  /// Those that it would race with if it strayed within its allocation. Of very many, only the nearest.
  [[nodiscard]] std::vector<Access> neighboursOf(const Touch& touch, const Standing& standing) const;
  AccessMap& accesses() { return accesses_; }
  [[nodiscard]] uint64_t serial() const { return serial_; }

 private:
  using Pair = std::pair<const Stack*, const Stack*>;

  /// A race with an end whose bytes were not seen in that very launch. A later round may yet show it exactly.
  struct Doubt {
    Race race;
    /// Of both ends' lookouts, at the time.
    uint32_t surprises;
    std::array<uint32_t, 2> agreements;
    /// The wait that may have ordered it.
    const char* unseenWait;

    /// Whether nothing speaks against the bytes that were reused, and a later look or unchanged data for them.
    [[nodiscard]] bool borneOut() const;
  };

  /// Whether a pool has found that access over, and has given out its memory again.
  [[nodiscard]] bool isRecycled(const Access& earlier, const Allocation* allocation) const;
  void alertNeighbours(const Touch& touch, const Standing& standing);
  void judge(const Operation& operation, Direction direction, const Conflict& conflict, const Standing& standing);

  const Allocations& allocations_;
  const Operations& operations_;
  AccessMap accesses_;
  uint64_t serial_ = 0;
  Latest accessed_;
  Latest unchecked_;
  UnseenOrder unseenOrder_;
  VectorClock awaitedUntold_;
  VectorClock likelyOver_;
  VectorClock overForReuse_;
  VectorClock overForPinned_;
  std::set<Pair> reported_;
  std::map<Pair, Doubt> doubts_;
};

}  // namespace cusan
