#pragma once

#include <string>

namespace cusan::probes {

/// Says why something went unchecked inside kernels, which makes the run incomplete. False if it had been said before.
bool reportFailure(std::string_view why);

}  // namespace cusan::probes
