// Lets a launch tell which of its reads can meet no write: see runtime/device/unwritten.h.
#pragma once

#include <llvm/IR/Function.h>

#include "pass/probes/events.h"

namespace cusan::probes {

/// If the addresses of all the global writes of a kernel's copy follow from its arguments and its launch's shape, it
/// begins the copy with their bounding, and gives the plain reads of other arguments their source.
void boundWrites(llvm::Function& copy, std::vector<Event>& events);

}  // namespace cusan::probes
