// Vendors' kernels are checked only where CUSAN_KERNELS_INCLUDE names them.
#pragma once

#include <string_view>

namespace cusan::patched {

/// Whether a vendor's library holds `image`, which may be null, or is making the present call to the driver.
bool isOfVendor(const void* image);

/// For those that a vendor's library compiles and launches as it would a user's.
bool isNamedByVendor(std::string_view kernel);

}  // namespace cusan::patched
