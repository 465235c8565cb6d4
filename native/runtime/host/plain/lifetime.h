#pragma once

namespace cusan {

/// Finishes the process, once. Returns the status that it should end with in place of `status`.
int finishWith(int status);
/// Whether that has begun.
bool isEnding();

}  // namespace cusan
