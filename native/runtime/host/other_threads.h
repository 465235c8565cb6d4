#pragma once

namespace cusan {

/// Returns once the process's other threads have gone as far as they can without this one: each has ended, is blocked,
/// or has shown itself to be polling. False if it has not waited, as when another thread is in here already, or this
/// has taken its share of the run.
bool letOtherThreadsRun();

}  // namespace cusan
