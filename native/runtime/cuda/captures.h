#pragma once

#include "runtime/engine/call.h"

namespace cusan {

/// If the call has begun a capture or added to one, asks the driver for the handles of the graph and of the new node.
/// The program can ask for them too, and change the graph by them, as NCCL does.
void nameWhatWasCaptured(Call& call);

}  // namespace cusan
