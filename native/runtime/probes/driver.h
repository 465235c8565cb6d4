// The driver's functions that the kernel detector calls. It goes to the driver, and from inside a `Call`, so that
// neither the stream detector nor the program's cudart sees any of it.
#pragma once

#include <dlfcn.h>

#include <cstdint>

namespace cusan::probes {

/// A `CUresult`.
using Result = int;

/// Calls the function of that name. Handles and device addresses are pointers, and sizes are `size_t`.
template <typename... Arguments>
Result callDriver(const char* name, Arguments... arguments) {
  constexpr Result kNotFound = 500;
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...) : kNotFound;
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

}  // namespace cusan::probes
