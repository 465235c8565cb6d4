#pragma once

namespace cusan {

/// Whether the process has started any thread but the driver's own.
bool hasStartedThreads();

}  // namespace cusan
