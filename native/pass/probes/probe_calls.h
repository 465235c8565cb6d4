// Turns events into calls to the probes of runtime/device/probes.cu.
#pragma once

#include "pass/probes/events.h"
#include "pass/probes/site_table.h"

namespace cusan::probes {

/// Those of a kernel that calls functions of which nothing is known, and so of every such function.
inline constexpr device::Traits kAnyTraits{0, 0, 1, 1, 1, 0};

device::Traits traitsOf(llvm::ArrayRef<Event> events);

/// `traits` are those of every kernel that can run the events.
void insertProbes(llvm::ArrayRef<Event> events, device::Traits traits, SiteTable& sites);

}  // namespace cusan::probes
