#include "runtime/host/plain/next.h"

#include <dlfcn.h>

#include <cerrno>

#include "runtime/common/driver.h"

namespace cusan {

void* Next::find() {
  const int error = errno;
  void* found = realDlsym(RTLD_NEXT, name_);
  address_.store(found, std::memory_order_relaxed);
  errno = error;
  return found;
}

}  // namespace cusan
