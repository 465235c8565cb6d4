#include "runtime/common/driver.h"

#include <dlfcn.h>

#include <atomic>
#include <initializer_list>

namespace cusan {

/// First called while ThreadSanitizer starts, when it may use no function that ThreadSanitizer intercepts.
extern "C" [[gnu::visibility("hidden")]] void* cusanFindDlsym() {
  static std::atomic<void*> real;
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (real == nullptr) real = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return real;
}

void* realDlsym(void* library, const char* name) {
  return reinterpret_cast<void* (*)(void*, const char*)>(cusanFindDlsym())(library, name);
}

void* findDriverFunction(const char* name) {
  static std::atomic<void*> driver;
  if (driver == nullptr) driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver != nullptr ? realDlsym(driver, name) : nullptr;
  // The failure is not the program's.
  if (function == nullptr) dlerror();
  return function;
}

}  // namespace cusan
