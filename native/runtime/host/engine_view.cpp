#include "runtime/host/engine_view.h"

#include "runtime/engine/detector.h"

namespace cusan {

const Operation& operationWithId(uint32_t id) { return Detector::instance().operations()[id]; }

std::optional<Allocation> allocationAt(uintptr_t address) {
  return Detector::instance().allocations().tryFind(address);
}

}  // namespace cusan
