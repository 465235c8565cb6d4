#include "runtime/kernels/loaded_pointers.h"

#include "runtime/common/driver.h"

namespace cusan {
namespace {

/// Reads that span more of an allocation than this are of data.
constexpr uint64_t kLargestTable = 64 << 10;

/// Empty if the driver will not copy them.
std::vector<uint64_t> wordsIn(Range range, StreamHandle stream) {
  const BesideCapture beside;
  std::vector<uint64_t> words(range.size() / sizeof(uint64_t));
  const bool isCopied = callDriver(CUSAN_DRIVER(cuMemcpyAsync), words.data(), range.begin,
                                   words.size() * sizeof(uint64_t), stream) == 0 &&
                        callDriver(CUSAN_DRIVER(cuStreamSynchronize), stream) == 0;
  return isCopied ? words : std::vector<uint64_t>();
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
  call.unlock();
  std::set<uint64_t> values;
  for (const auto& [start, reads] : touched) {
    if (reads.empty()) continue;
    const Range table{std::ranges::min(reads, {}, &Range::begin).begin, std::ranges::max(reads, {}, &Range::end).end};
    const auto words = table.size() <= kLargestTable ? wordsIn(table, stream) : std::vector<uint64_t>();
    for (const Range read : words.empty() ? std::span<const Range>() : reads) {
      const auto part =
          std::span(words).subspan((read.begin - table.begin) / sizeof(uint64_t), read.size() / sizeof(uint64_t));
      values.insert(part.begin(), part.end());
    }
  }
  call.detector();
  for (const uint64_t value : values) {
    const Allocation* target = isInArray(value) ? nullptr : allocations.find(value);
    if (target != nullptr && touched.try_emplace(target->range.begin).second)
      sighting.bytes.push_back({target->range, Direction::Write, false});
  }
}

}  // namespace cusan
