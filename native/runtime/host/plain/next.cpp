#include "runtime/host/plain/next.h"

#include <dlfcn.h>

#include <cerrno>

namespace cusan {

void* Next::find() {
  // Not by this library's own dlsym.
#ifdef __aarch64__
  constexpr const char* kOldest = "GLIBC_2.17";
#else
  constexpr const char* kOldest = "GLIBC_2.2.5";
#endif
  const int error = errno;
  auto* lookUp = reinterpret_cast<decltype(dlsym)*>(dlvsym(RTLD_NEXT, "dlsym", kOldest));
  void* found = lookUp(RTLD_NEXT, name_);
  address_.store(found, std::memory_order_relaxed);
  errno = error;
  return found;
}

}  // namespace cusan
