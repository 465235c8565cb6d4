#include "runtime/host/guards/pending.h"

namespace cusan::guards {
namespace {

constexpr size_t kMostPending = 1 << 16;

}  // namespace

bool Pending::mayMeetFunction(const Access& access) const {
  return std::ranges::any_of(functions_, [&](const auto& it) { return access.isConcurrent(&it.second.latest); });
}

void Pending::add(Access access, const VectorClock& clock) {
  if (finished_.covers(access.moment)) return;
  if (!functions_.empty()) access.clock = clock;
  Queue& queue = queues_[access.moment.lane];
  const Range hull = access.region.hull();
  // Whatever races with the same access earlier on the lane races with this one.
  for (auto [it, end] = byStart_.equal_range(hull.begin); it != end; ++it) {
    Access& earlier = *it->second;
    const bool same = earlier.region == access.region && earlier.direction == access.direction &&
                      earlier.moment.lane == access.moment.lane && earlier.claim.readByPeer == access.claim.readByPeer;
    if (!same || earlier.over || (mayMeetFunction(earlier) && !mayMeetFunction(access))) continue;
    if (earlier.spent) pages_.add(access.claim);
    earlier = std::move(access);
    queue.splice(queue.end(), queue, it->second);
    return;
  }
  if (byStart_.size() == kMostPending) {
    admitUnwatched("too many different ranges were pending at once.");
    if (queue.empty()) return;
    erase(queue.begin());
  }
  pages_.add(access.claim);
  longest_ = std::max(longest_, hull.size());
  byStart_.emplace(hull.begin, queue.insert(queue.end(), std::move(access)));
}

void Pending::finish(const VectorClock& clock) {
  finished_.join(clock);
  for (auto& [lane, queue] : queues_) {
    while (!queue.empty() && clock.covers(queue.front().moment)) {
      if (mayMeetFunction(queue.front())) {
        queue.front().over = true;
        keptForFunctions_.splice(keptForFunctions_.end(), queue, queue.begin());
      } else {
        erase(queue.begin());
      }
    }
  }
}

void Pending::forget(Range range) {
  for (auto it = byStart_.lower_bound(range.begin); it != byStart_.end() && it->first < range.end;) it = erase(it);
}

void Pending::spend(Access& access) {
  if (!access.spent) pages_.remove(access.claim);
  access.spent = true;
}

void Pending::functionQueued(HostFunction::Turn& turn) {
  Functions& functions = functions_[turn.moment.lane];
  ++functions.count;
  // It stands for the earlier functions of its lane too, so it is kept without what has finished since.
  functions.latest = turn;
  turn.finished = finished_;
}

void Pending::functionEnded(const HostFunction::Turn& turn) {
  if (--functions_[turn.moment.lane].count == 0) functions_.erase(turn.moment.lane);
  for (auto it = keptForFunctions_.begin(); it != keptForFunctions_.end();) {
    if (const auto access = it++; !mayMeetFunction(*access)) erase(access);
  }
}

Pending::Index::iterator Pending::erase(Index::iterator entry) {
  const auto access = entry->second;
  spend(*access);
  (access->over ? keptForFunctions_ : queues_[access->moment.lane]).erase(access);
  if (byStart_.size() == 1) longest_ = 0;
  return byStart_.erase(entry);
}

void Pending::erase(Queue::iterator access) {
  auto entry = byStart_.lower_bound(access->region.hull().begin);
  while (&*entry->second != &*access) ++entry;
  erase(entry);
}

}  // namespace cusan::guards
