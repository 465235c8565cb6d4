// The host's side of the detector of races inside kernels: see docs/kernels.md. It does nothing in a program that
// has no module built with --cusan-kernels.
#pragma once

namespace cusan::probes {

struct Cudart {
  /// The driver's handle of a kernel on the current device, or null if it has no code for that device.
  void* (*functionOf)(const void* hostStub);
  bool (*launchDidNotFit)();
};

/// That of the calling program or library.
Cudart cudart();

/// `registration` is the argument of __cudaRegisterFatBinary, and `module` its result.
void addModule(const void* module, const void* registration, Cudart cudart);
void addKernel(const void* module, const void* hostStub);
/// Its library is being unloaded.
void removeModule(const void* module);

/// Readies the current device before a launch, and takes leave of it before a reset.
void beforeCall(const char* name);
/// Reports what kernels have found so far.
void afterCall();

}  // namespace cusan::probes
