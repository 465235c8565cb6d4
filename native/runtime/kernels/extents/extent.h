#pragma once

#include <unordered_map>

#include "runtime/kernels/extents/walk.h"

namespace cusan {

/// A formula, and its results for the launches seen so far. Programs launch the same shapes over and over.
class Extent {
 public:
  explicit Extent(Formula formula);

  [[nodiscard]] const Formula& formula() const { return formula_; }
  /// Valid until the next call.
  const Footprint& footprintOf(const LaunchValues& launch);

 private:
  struct Result {
    std::vector<uint64_t> inputs;
    Footprint footprint;
  };

  Formula formula_;
  /// The steps that read an argument. Most formulas do not depend on the pointer itself.
  std::vector<Step> arguments_;
  std::vector<uint64_t> inputs_;
  /// By the hash of their inputs.
  std::unordered_map<uint64_t, Result> results_;
};

}  // namespace cusan
