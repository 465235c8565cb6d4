// The runtime's own calls to the driver. They go round its hooks, so that no detector sees them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cusan {

/// A `CUresult`.
using Result = int;

/// libc's dlsym, in place of the runtime's.
void* realDlsym(void* library, const char* name);

/// Loads the driver if need be. Null if there is none, or it lacks the function.
void* findDriverFunction(const char* name);

/// Handles and device addresses are pointers, and sizes are `size_t`.
template <typename... Arguments>
Result callDriver(void* function, Arguments... arguments) {
  constexpr Result kNotFound = 500;
  return function != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...) : kNotFound;
}

template <typename... Arguments>
Result callDriver(const char* name, Arguments... arguments) {
  return callDriver(findDriverFunction(name), arguments...);
}

/// A stream capture, in any thread, would otherwise forbid these calls, and be spoilt by them.
class BesideCapture {
 public:
  BesideCapture() { exchange(); }
  ~BesideCapture() { exchange(); }
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;

 private:
  void exchange() { callDriver("cuThreadExchangeStreamCaptureMode", &mode_); }

  static constexpr int kRelaxed = 2;
  int mode_ = kRelaxed;
};

}  // namespace cusan

/// The function of that name, looked up once for each place that asks. Not by a guarded static, whose guard
/// ThreadSanitizer would take for synchronization.
#define CUSAN_DRIVER(name)                                                \
  [] {                                                                    \
    static void* known = nullptr;                                         \
    void* function = __atomic_load_n(&known, __ATOMIC_RELAXED);           \
    if (function == nullptr) function = cusan::findDriverFunction(#name); \
    __atomic_store_n(&known, function, __ATOMIC_RELAXED);                 \
    return function;                                                      \
  }()

namespace cusan {

/// Reads memory that the device can reach, once the stream's work has ended. False if the driver will not copy it.
inline bool readAfter(auto stream, void* to, uintptr_t from, size_t size) {
  const BesideCapture beside;
  return callDriver(CUSAN_DRIVER(cuMemcpyAsync), to, from, size, stream) == 0 &&
         callDriver(CUSAN_DRIVER(cuStreamSynchronize), stream) == 0;
}

}  // namespace cusan
