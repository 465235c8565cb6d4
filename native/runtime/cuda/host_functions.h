#pragma once

#include "runtime/cuda/hook.h"

namespace cusan {

/// What CUDA is given in place of a host function, with a `HostFunction` as its data.
void callHostFunction(void* function);

}  // namespace cusan
