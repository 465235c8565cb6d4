// What a kernel's message means to the user.
#pragma once

#include "runtime/device/abi.h"
#include "runtime/probes/sites.h"

namespace cusan::probes {

/// A race of a class that is often harmless, which is only a warning.
bool isLowerClass(const device::Message& race);
/// Why nothing orders the two accesses, and what would.
std::string_view hintFor(const device::Message& race, const Site& site);
/// What went unchecked, and what to do about it.
std::string explainLimit(device::Topic limit, const Site& kernel);

}  // namespace cusan::probes
