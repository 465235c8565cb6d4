#include "runtime/host/tsan/large_ranges.h"

#include "runtime/host/guards/guards.h"
#include "runtime/host/guards/pages.h"
#include "runtime/host/tsan/underpin.h"

namespace cusan {
namespace {

/// Marking this much takes about as long as putting a guard up and taking it down.
constexpr uint64_t kLarge = 32 << 10;

bool isCandidate(const Allocation& allocation) {
  return allocation.space == Space::Pinned && allocation.range.size() >= kLarge;
}

}  // namespace

void LargeRanges::allocated(const Allocation& allocation) {
  if (!isCandidate(allocation) || !interceptorsAreUnderpinned()) return;
  guards::allocated(allocation);
  guards::stopLingering();
}

void LargeRanges::released(const Allocation& allocation) {
  if (!isCandidate(allocation)) return;
  guards::released(allocation);
  for (auto& marked : marked_) {
    std::erase_if(marked, [&](const auto& it) { return guards::overlap({it.first, it.second}, allocation.range); });
  }
}

bool LargeRanges::wasMarked(Range range, Direction direction) {
  auto& marked = marked_[direction == Direction::Read ? 0 : 1];
  auto it = marked.upper_bound(range.begin);
  if (it != marked.begin() && std::prev(it)->second >= range.begin) --it;
  if (it != marked.end() && it->first <= range.begin && it->second >= range.end) return true;
  for (; it != marked.end() && it->first <= range.end; it = marked.erase(it)) {
    range = {std::min(range.begin, it->first), std::max(range.end, it->second)};
  }
  marked.emplace(range.begin, range.end);
  return false;
}

Range LargeRanges::guard(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) {
  // Only whole pages, so that a correct program never meets a guard. MPI works on its buffers with the host's code.
  const Range pages = guards::pagesWithin(touch.region.hull());
  const bool suits = touch.space == Space::Pinned && touch.region.dense() && pages.size() >= kLarge &&
                     touch.direction != Direction::Atomic && touch.operation.stream.kind != StreamName::Kind::Request;
  if (!suits || !guards::canGuard(pages) || !wasMarked(pages, touch.direction)) return {};
  Touch part = touch;
  part.region = pages;
  guards::markOnLane(moment, clock, part, operation);
  return pages;
}

}  // namespace cusan
