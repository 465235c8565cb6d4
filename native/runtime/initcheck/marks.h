// initcheck does not see tensor copies, and calls what they wrote uninitialized. libCusanInitcheck.so is preloaded
// under it, and tells it what they may have written: the results of cuBLAS and cuDNN, and whatever a tensor map covers.
#pragma once

#include "runtime/engine/region.h"
#include "runtime/engine/streams.h"

namespace cusan::initcheck {

/// Changes no byte. The first mark creates the file that CUSAN_MARKED names.
void markWritten(const Region& region, StreamHandle stream);

}  // namespace cusan::initcheck
