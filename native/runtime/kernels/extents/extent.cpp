#include "runtime/kernels/extents/extent.h"

#include <bit>
#include <iterator>

namespace cusan {
namespace {

constexpr size_t kMostResults = 1024;

}  // namespace

Extent::Extent(Formula formula) : formula_(std::move(formula)) {
  std::ranges::copy_if(formula_.steps, std::back_inserter(arguments_),
                       [](auto& step) { return step.op == Op::Argument; });
}

const Footprint& Extent::footprintOf(const LaunchValues& launch) {
  inputs_.assign(launch.sizes.begin(), launch.sizes.end());
  for (const Step& argument : arguments_) inputs_.push_back(launch.read(argument));
  uint64_t hash = 0;
  for (const uint64_t input : inputs_) hash = std::rotl((hash ^ input) * 0x9E3779B97F4A7C15, 29);
  if (results_.size() == kMostResults && !results_.contains(hash)) results_.clear();
  auto& [inputs, footprint] = results_[hash];
  // With a predicate it is no call to memcmp, which ThreadSanitizer intercepts.
  if (std::ranges::equal(inputs, inputs_, [](uint64_t a, uint64_t b) { return a == b; })) return footprint;

  inputs = inputs_;
  footprint.clear();
  Walk walk(formula_, launch);
  for (const GuardedAccess& access : formula_.accesses) walk.addAccess(footprint, access);
  tidy(footprint);
  return footprint;
}

}  // namespace cusan
