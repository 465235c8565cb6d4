#include "runtime/kernels/pattern.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "runtime/common/token.h"

namespace cusan {
namespace {

/// Up to this many runs of bytes are kept one by one, which the engine checks fastest.
constexpr size_t kFewRows = 4;

void mergeAdjoining(std::vector<Seen>& bytes) {
  std::ranges::sort(bytes, {}, [](const Seen& it) { return std::tuple(it.direction, it.exact, it.range.begin); });
  size_t kept = 0;
  for (const Seen& next : bytes) {
    Seen* last = kept > 0 ? &bytes[kept - 1] : nullptr;
    if (last != nullptr && last->direction == next.direction && last->exact == next.exact &&
        next.range.begin <= last->range.end) {
      last->range.end = std::max(last->range.end, next.range.end);
    } else {
      bytes[kept++] = next;
    }
  }
  bytes.resize(kept);
}

uint32_t argumentAt(std::span<const Parameter> parameters, uint32_t word) {
  return static_cast<uint32_t>(std::ranges::upper_bound(parameters, word * sizeof(uint64_t), {}, &Parameter::offset) -
                               parameters.begin());
}

}  // namespace

Pointers::Pointers(std::span<const uint64_t> words, const Allocations& allocations)
    : words(words), holders(words.size()) {
  constexpr uint64_t kLowest = 1 << 16;
  constexpr uint64_t kHighest = uint64_t{1} << 57;
  for (size_t index = 0; index < words.size(); ++index) {
    if (words[index] >= kLowest && words[index] < kHighest) holders[index] = allocations.find(words[index]);
  }
}

class Pattern::Builder {
 public:
  Builder(const Pointers& pointers, const Allocations& allocations, std::vector<uint32_t>& idle)
      : pointers_(pointers), allocations_(allocations), idle_(idle) {
    idle.resize(std::max(idle.size(), pointers.words.size()));
  }

  void add(const Seen& seen) {
    for (uintptr_t at = seen.range.begin; at < seen.range.end;) {
      const Allocation* holder = allocations_.find(at);
      uintptr_t end = std::min(seen.range.end, allocations_.boundaryAfter(at));
      uint32_t anchor = kNoAnchor;
      if (holder != nullptr) anchor = anchorFor(*holder, at, end);
      const Group group{anchor, anchor == kNoAnchor ? holder : nullptr, seen.direction, seen.exact};
      rows_[group].push_back({at, end});
      lines_.try_emplace(group, seen.line);
      at = end;
    }
  }

  Pattern finish(Sighting::Hidden hidden) {
    for (const auto& [group, rows] : rows_) {
      const auto& [anchor, holder, direction, exact] = group;
      const bool updated =
          sameRows({anchor, holder, Direction::Read, exact}, {anchor, holder, Direction::Write, exact});
      if (direction == Direction::Read && updated) continue;
      const uint64_t origin = anchor == kNoAnchor ? 0 : pointers_.words[anchor];
      const size_t step = rows.size() <= kFewRows ? 1 : rows.size();
      for (size_t first = 0; first < rows.size(); first += step) {
        const Region region = Region::of(std::span(rows).subspan(first, step));
        made_.pieces_.push_back({anchor, direction, region.shifted(-origin), exact, false, lines_[group], updated});
      }
    }
    made_.indirect_ = made_.indirect_ || straysInPool();
    for (uint32_t word = 0; word < pointers_.words.size(); ++word) {
      const Allocation* holder = pointers_.holders[word];
      const bool used = anchors_.contains(holder);
      if (!used) ++idle_[word];
      const bool suspect = hidden == Sighting::Hidden::Anywhere || (!used && hidden != Sighting::Hidden::Nothing);
      if (holder != nullptr && suspect) made_.pieces_.push_back({word, Direction::Write, {}, false, true});
    }
    return std::move(made_);
  }

 private:
  using Group = std::tuple<uint32_t, const Allocation*, Direction, bool>;

  [[nodiscard]] bool sameRows(const Group& one, const Group& other) const {
    return rows_.contains(one) && rows_.contains(other) && rows_.at(one) == rows_.at(other);
  }

  /// In a pool, a pointer that was loaded from memory leads to an array that no argument names. That shows as bytes
  /// far from the others of their anchor.
  [[nodiscard]] bool straysInPool() const {
    constexpr uint64_t kFar = 256;
    std::map<uint32_t, std::vector<Range>> hulls;
    for (const Piece& piece : made_.pieces_) {
      if (piece.anchor == kNoAnchor || !isPool(*pointers_.holders[piece.anchor])) continue;
      if (piece.region.scattered()) return true;
      hulls[piece.anchor].push_back(piece.region.shifted(pointers_.words[piece.anchor]).hull());
    }
    for (auto& [anchor, ranges] : hulls) {
      std::ranges::sort(ranges, {}, &Range::begin);
      for (uintptr_t reach = ranges.front().end; const Range range : ranges) {
        if (range.begin >= reach + kFar) return true;
        reach = std::max(reach, range.end);
      }
    }
    return false;
  }

  /// Whether some argument points past its start.
  [[nodiscard]] bool isPool(const Allocation& holder) const {
    const auto inside = [&](uint32_t word) { return pointers_.words[word] != holder.range.begin; };
    return !holder.tensorSince && std::ranges::any_of(anchors_.at(&holder), inside);
  }

  /// The nearest pointer below `at`. Brings `end` down to the next.
  uint32_t anchorFor(const Allocation& holder, uintptr_t at, uintptr_t& end) {
    const auto [known, added] = anchors_.try_emplace(&holder);
    if (added) known->second = chooseAnchors(holder);
    const std::vector<uint32_t>& anchors = known->second;
    if (anchors.empty()) {
      made_.indirect_ = made_.indirect_ || holder.variable == nullptr;
      return kNoAnchor;
    }
    const auto valueOf = [&](uint32_t word) { return pointers_.words[word]; };
    const auto next = std::ranges::upper_bound(anchors.begin() + 1, anchors.end(), at, {}, valueOf);
    if (next != anchors.end()) end = std::min(end, valueOf(*next));
    return *std::prev(next);
  }

  /// In rising order of their values. A tensor has one, but any other allocation may be a pool of several arrays.
  std::vector<uint32_t> chooseAnchors(const Allocation& holder) {
    std::vector<uint32_t> words;
    for (uint32_t word = 0; word < pointers_.words.size(); ++word) {
      if (pointers_.holders[word] == &holder) words.push_back(word);
    }
    if (words.empty()) return {};
    const uint32_t leastIdle = idle_[std::ranges::min(words, {}, [&](uint32_t word) { return idle_[word]; })];
    std::erase_if(words, [&](uint32_t word) { return idle_[word] > leastIdle; });
    if (!holder.tensorSince)
      std::ranges::sort(words, {}, [&](uint32_t word) { return std::pair(pointers_.words[word], word); });
    std::vector<uint32_t> anchors;
    for (const uint32_t word : words) {
      const uint64_t distance = anchors.empty() ? 0 : pointers_.words[word] - pointers_.words[anchors.back()];
      if (anchors.empty() || (distance != 0 && !holder.tensorSince)) {
        anchors.push_back(word);
      } else {
        made_.twins_.push_back({anchors.back(), word, distance});
      }
    }
    return anchors;
  }

  const Pointers& pointers_;
  const Allocations& allocations_;
  std::vector<uint32_t>& idle_;
  /// For each allocation that was touched.
  std::map<const Allocation*, std::vector<uint32_t>> anchors_;
  std::map<Group, std::vector<Range>> rows_;
  std::map<Group, const Frame*> lines_;
  Pattern made_;
};

Pattern Pattern::of(Sighting sighting, const Pointers& pointers, const Allocations& allocations,
                    std::vector<uint32_t>& idle) {
  mergeAdjoining(sighting.bytes);
  Builder builder(pointers, allocations, idle);
  for (const Seen& seen : sighting.bytes) builder.add(seen);
  return builder.finish(sighting.hidden);
}

bool Pattern::fits(const Pointers& pointers) const {
  const auto& words = pointers.words;
  const auto stand = [&](const Twins& it) {
    return it.other < words.size() && words[it.other] - words[it.anchor] == it.distance;
  };
  const auto stays = [&](const Piece& piece) {
    if (piece.anchor == kNoAnchor) return true;
    const Allocation* holder = piece.anchor < words.size() ? pointers.holders[piece.anchor] : nullptr;
    if (holder == nullptr || piece.whole) return holder != nullptr;
    const Range hull = piece.region.hull();
    const Range placed{hull.begin + words[piece.anchor], hull.end + words[piece.anchor]};
    return placed.within(holder->range) == placed;
  };
  return std::ranges::all_of(pieces_, stays) && std::ranges::all_of(twins_, stand);
}

Touches Pattern::over(const Pointers& pointers, const Allocations& allocations, std::span<const Parameter> parameters,
                      const Operation& operation) const {
  Touches touches;
  touches.reserve(pieces_.size());
  for (const Piece& piece : pieces_) {
    const bool anchored = piece.anchor != kNoAnchor;
    const Allocation* holder = anchored ? pointers.holders[piece.anchor] : allocations.find(piece.region.hull().begin);
    Touch& touch =
        touches.emplace_back(Touch{piece.whole ? holder->range : piece.region,
                                   holder != nullptr ? holder->space : Space::Device, piece.direction, operation});
    if (anchored && !piece.whole) touch.region = piece.region.shifted(pointers.words[piece.anchor]);
    if (anchored) touch.operation.argument = argumentAt(parameters, piece.anchor);
    if (!anchored && holder != nullptr) touch.operation.variable = holder->variable;
    touch.operation.line = piece.line;
    if (!piece.exact) touch.operation.basis = Basis::Bounded;
  }
  return touches;
}

Pattern Pattern::blurred() const {
  Pattern result;
  result.indirect_ = indirect_;
  for (const Piece& piece : pieces_) {
    const Piece blur = piece.anchor == kNoAnchor ? piece : Piece{piece.anchor, piece.direction, {}, false, true};
    if (result.pieces_.empty() || result.pieces_.back() != blur) result.pieces_.push_back(blur);
  }
  return result;
}

uint64_t Pattern::hash() const {
  uint64_t hash = 0;
  for (const Piece& piece : pieces_) {
    const Range hull = piece.region.hull();
    for (const uint64_t word :
         {uint64_t{piece.anchor}, uint64_t(piece.direction), hull.begin, hull.end, piece.region.size()}) {
      hash = (std::rotl(hash, 23) ^ word) * kGoldenRatio;
    }
  }
  return hash;
}

}  // namespace cusan
