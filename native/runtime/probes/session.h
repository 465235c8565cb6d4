// The host's side of the detector of races inside kernels: see docs/reference/kernels.md. It starts with the first
// module that was built with --cusan-kernels, or the first call for its options or a device.
#pragma once

#include <functional>

namespace cusan::probes {

class Device;
struct Options;

const Options& sessionOptions();
/// Whether it has started, in a mode that has a shadow.
bool checksExactly();
/// Calls `use`, under a lock, with the current context's device. False if the mode is `off` or the device failed.
bool withDevice(const std::function<void(Device&)>& use);
/// Hears the last of the current context's kernels, before it is reset or destroyed.
void leaveContext();

/// Asks the cudart that registered a module for the driver's handle of one of its kernels on the current device. Null
/// if it has no code for that device.
using FunctionOf = void* (*)(const void* hostStub);

/// `registration` is the argument of __cudaRegisterFatBinary, and `module` its result.
void addModule(const void* module, const void* registration, FunctionOf functionOf);
void addKernel(const void* module, const void* hostStub);
/// Its library is being unloaded.
void removeModule(const void* module);

/// Readies the current device before a launch, and takes leave of it before a reset.
void beforeCall(const char* name);
/// The driver has refused a launch as too large.
void launchDidNotFit();
/// Reports what kernels have found so far.
void afterCall();

}  // namespace cusan::probes
