// Places what a kernel's code says it may do unseen in the memory of one launch.
#pragma once

#include <atomic>
#include <vector>

#include "runtime/common/unwatched_use.h"
#include "runtime/kernels/launch.h"

namespace cusan {

class Call;
class Detector;

using UnwatchedUses = std::vector<UnwatchedUse>;

/// One kernel's uses. A vendor's kernel may get them long after its first launch.
class KernelUses {
 public:
  [[nodiscard]] bool any() const { return any_.load(std::memory_order_acquire); }
  /// Only if there are any.
  [[nodiscard]] const UnwatchedUses& uses() const { return uses_; }
  /// Only once.
  void set(UnwatchedUses uses) {
    uses_ = std::move(uses);
    any_.store(!uses_.empty(), std::memory_order_release);
  }

 private:
  UnwatchedUses uses_;
  std::atomic<bool> any_ = false;
};

// The detector's lock guards the current device's textures and surfaces. A mipmap's has a region for each level.
void addObject(UnwatchedUse::Of kind, uint64_t handle, std::vector<Region> regions);
void removeObject(UnwatchedUse::Of kind, uint64_t handle);

// These two are for a kernel that has any uses.

/// Its reads of constants, as the current device places them.
Touches placeConstants(Call& call, const KernelLaunch& launch);
/// Adds all its uses to what the launch was seen, proved or expected to touch.
void addUnwatched(Detector& detector, const KernelLaunch& launch, Work& work);

}  // namespace cusan
