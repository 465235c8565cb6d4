// Where a datatype's bytes lie, as blocks that repeat. Calls no MPI.
#pragma once

#include <vector>

#include "runtime/engine/region.h"

namespace cusan::mpi {

class Layout {
 public:
  /// More separate pieces than this would cost far more to check than to send.
  static constexpr size_t kMostPieces = 1 << 16;

  Layout() = default;
  Layout(int64_t offset, uint64_t size);
  /// Bytes whose places are unknown.
  static Layout unknown();

  [[nodiscard]] Layout repeated(int64_t count, int64_t stride) const;
  void add(const Layout& other, int64_t offset);

  /// Appends its bytes, counted from `start`, and never any others. False if some are left out.
  bool appendRegions(uintptr_t start, std::vector<Region>& regions) const;

 private:
  struct Step {
    uint64_t count;
    uint64_t stride;
  };
  struct Block {
    int64_t offset;
    uint64_t size;
    /// By rising stride.
    std::vector<Step> steps;

    [[nodiscard]] bool runsInto(const Block& next) const {
      return steps.empty() && next.steps.empty() && offset + static_cast<int64_t>(size) == next.offset;
    }
  };

  static bool appendBlock(Range first, std::vector<Step> steps, std::vector<Region>& regions);

  std::vector<Block> blocks_;
  bool whole_ = true;
};

}  // namespace cusan::mpi
