// Probed frames are larger, and the driver cannot size the stack of a recursion or of a call through a pointer.
#pragma once

#include <algorithm>
#include <map>

#include "runtime/common/driver.h"
#include "runtime/device/abi.h"

namespace cusan::probes {

class StackRoom {
 public:
  /// Before each launch, since the program may have set a limit of its own. False if the limit could not be raised.
  bool keep(uint64_t context, bool probesRun) {
    constexpr int kStackSize = 0;
    constexpr size_t kMostAdded = 16 << 10;
    // The deepest chain of the shadow's own frames.
    constexpr size_t kOfShadow = 2 << 10;
    size_t bytes = 0;
    if (callDriver(CUSAN_DRIVER(cuCtxGetLimit), &bytes, kStackSize) != 0) return false;
    size_t& granted = granted_[context];
    if (bytes == granted) return true;
    const BesideCapture beside;
    // Even with the probes off, a kernel's frame has room for a thread's state. That also makes the sum a number
    // which a program is unlikely to set itself.
    const size_t added =
        size_t{2} * device::kThreadBytes + (probesRun ? kOfShadow + std::min(3 * bytes, kMostAdded) : 0);
    return callDriver("cuCtxSetLimit", kStackSize, bytes + added) == 0 &&
           callDriver("cuCtxGetLimit", &granted, kStackSize) == 0;
  }

 private:
  /// The limit as this left it, by the id of each context.
  std::map<uint64_t, size_t> granted_;
};

}  // namespace cusan::probes
