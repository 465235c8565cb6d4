#include "runtime/kernels/loaded_pointers.h"

#include "runtime/common/driver.h"

namespace cusan {
namespace {

/// How much is copied at once. Reads that lie closer than this are taken to be of one array.
constexpr uint64_t kWindow = 64 << 10;

/// The allocations that the words of `reads` point into. An array is data from its first window that has no pointer.
std::vector<Range> targetsOf(Call& call, StreamHandle stream, std::vector<Range> reads) {
  std::ranges::sort(reads, {}, &Range::begin);
  std::vector<Range> targets;
  uintptr_t copied = 0;
  for (auto next = reads.begin(); next != reads.end();) {
    const uintptr_t begin = std::max(copied, next->begin);
    const auto last = std::find_if(next, reads.end(), [&](Range it) { return it.begin >= begin + kWindow; });
    copied = std::min(begin + kWindow, std::ranges::max(std::span(next, last), {}, &Range::end).end);
    const Range window{begin, copied};
    call.unlock();
    std::vector<uint64_t> words(window.size() / sizeof(uint64_t));
    const bool isRead = readAfter(stream, words.data(), window.begin, window.size());
    const Allocations& allocations = call.detector().allocations();
    const size_t known = targets.size();
    for (const Range read : std::span(next, isRead ? last : next)) {
      const Range part = read.within(window);
      for (uintptr_t at = part.begin; at < part.end; at += sizeof(uint64_t)) {
        const uint64_t value = words[(at - window.begin) / sizeof(uint64_t)];
        if (const Allocation* target = isInArray(value) ? nullptr : allocations.find(value))
          targets.push_back(target->range);
      }
    }
    const bool isData = targets.size() == known;
    for (; next != reads.end() && (next->end <= copied || (isData && next->begin < copied + kWindow)); ++next)
      copied = std::max(copied, next->end);
  }
  return targets;
}

}  // namespace

void addLoadedPointers(Call& call, StreamHandle stream, Sighting& sighting) {
  const Allocations& allocations = call.detector().allocations();
  // For the start of each allocation that was touched, the reads that may be of pointers.
  std::map<uintptr_t, std::vector<Range>> touched;
  for (const Seen& seen : sighting.bytes) {
    const Allocation* holder = allocations.find(seen.range.begin);
    if (holder == nullptr) continue;
    std::vector<Range>& reads = touched[holder->range.begin];
    if (seen.direction == Direction::Read && (seen.range.begin | seen.range.end) % sizeof(uint64_t) == 0)
      reads.push_back(seen.range);
  }
  std::set<uintptr_t> bounded;
  for (auto& [start, reads] : touched) {
    for (const Range target : targetsOf(call, stream, std::move(reads))) {
      if (!touched.contains(target.begin) && bounded.insert(target.begin).second)
        sighting.bytes.push_back({target, Direction::Write, false});
    }
  }
}

}  // namespace cusan
