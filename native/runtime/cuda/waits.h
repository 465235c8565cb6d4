// The end of a call that waits. Once a thread has returned from it, it may tell the others in ways that no library
// sees, so its wait counts for all. To find the threads that do not wait to be told, it is first held back.
#pragma once

#include "runtime/cuda/hook.h"

namespace cusan {

/// Lets the other threads run while the detector still has `work` pending: at the first two waits from a place in the
/// program, and then ever more rarely.
void holdBack(Context& cusan, const VectorClock& work);

/// The call has returned, and `work` is over.
void endWait(Context& cusan, const VectorClock& work);

}  // namespace cusan
