// What one launch was seen to touch, told from the pointers among its arguments, so that it fits launches like it.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "runtime/kernels/launch.h"

namespace cusan {

/// Bytes that a launch was seen to touch.
struct Seen {
  Range range;
  Direction direction;
  /// Otherwise it touched only some of them.
  bool exact = true;
  const Frame* line = nullptr;
};

struct Sighting {
  std::vector<Seen> bytes;
  /// It may have touched more, through the pointers that it was not seen to use, or anywhere at all.
  enum class Hidden : uint8_t { Nothing, BehindIdlePointers, Anywhere } hidden = Hidden::Nothing;
  /// There was no room to note all its bytes exactly.
  bool crowded = false;
};

/// A launch's arguments, with the allocation that each word points into.
struct Pointers {
  Pointers(std::span<const uint64_t> words, const Allocations& allocations);

  std::span<const uint64_t> words;
  /// Null for a word that is no pointer.
  LibcVector<const Allocation*> holders;
};

class Pattern {
 public:
  static constexpr uint32_t kNoAnchor = UINT32_MAX;

  struct Piece {
    /// The word whose value the region starts from. Without one it is in a variable, or in memory that is not known.
    uint32_t anchor;
    Direction direction;
    Region region;
    bool exact = true;
    /// In place of the region: all of the anchor's allocation.
    bool whole = false;
    const Frame* line = nullptr;
    /// It is written, and read too.
    bool updated = false;

    /// Which of its lines was noted is chance.
    bool operator==(const Piece& other) const {
      return std::tie(anchor, direction, region, exact, whole) ==
             std::tie(other.anchor, other.direction, other.region, other.exact, other.whole);
    }
  };

  /// `idle` counts, for each word, the launches in which it led to nothing that was touched. Structs hold stale
  /// pointers beside live ones, and this tells them apart. It is brought up to date.
  static Pattern of(Sighting sighting, const Pointers& pointers, const Allocations& allocations,
                    std::vector<uint32_t>& idle);

  /// Whether it can be laid over these arguments: its pointers stand as they did, and it stays in their allocations.
  [[nodiscard]] bool fits(const Pointers& pointers) const;
  /// `operation` says the basis of what is exact.
  [[nodiscard]] Touches over(const Pointers& pointers, const Allocations& allocations,
                             std::span<const Parameter> parameters, const Operation& operation) const;
  /// Calls `visit(address, allocation)` for each piece that it reads. The allocation is null if it is not known.
  void forEachInput(const Pointers& pointers, const Allocations& allocations, auto visit) const {
    for (const Piece& piece : pieces_) {
      if (piece.direction == Direction::Write && !piece.updated) continue;
      const bool anchored = piece.anchor != kNoAnchor;
      const uintptr_t address = anchored ? pointers.words[piece.anchor] : piece.region.hull().begin;
      visit(address, anchored ? pointers.holders[piece.anchor] : allocations.find(address));
    }
  }
  /// Only which pointers it uses, and how: each piece stands for its whole allocation.
  [[nodiscard]] Pattern blurred() const;
  /// Whether some of it lies in an allocation that no argument leads to. The pointer to that came from memory.
  [[nodiscard]] bool indirect() const { return indirect_; }
  [[nodiscard]] bool sameBytes(const Pattern& other) const { return pieces_ == other.pieces_; }
  [[nodiscard]] uint64_t hash() const;

 private:
  /// Two words that point into the same memory, either of which may be the one that the kernel uses.
  struct Twins {
    uint32_t anchor;
    uint32_t other;
    uint64_t distance;
  };
  class Builder;

  std::vector<Piece> pieces_;
  std::vector<Twins> twins_;
  bool indirect_ = false;
};

}  // namespace cusan
