#pragma once

namespace cusan {

/// Puts the guards' stand-ins for libc's functions beneath ThreadSanitizer's interceptors, which call libc through
/// pointers. So ThreadSanitizer never hears of a guard's fault, and its stacks gain no frame.
void underpinInterceptors();

/// False with a ThreadSanitizer that keeps no such pointers. No guard may go up then.
bool interceptorsAreUnderpinned();

}  // namespace cusan
