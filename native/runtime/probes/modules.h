// Turns on the probes that the pass has put into a program.
#pragma once

#include "runtime/probes/device.h"
#include "runtime/probes/session.h"

namespace cusan::probes {

/// A fat binary with probes.
struct Module {
  const void* handle;
  FunctionOf functionOf;
  /// Any of its kernels, by which the driver's module is found. Null once it is unloaded.
  const void* hostStub;
  /// One for each architecture and device module. Copied, as a report may come after its library is unloaded.
  std::vector<std::string> notes;
};

/// The notes on a fat binary's sites. Reports those that another version of CuSan wrote.
std::vector<std::string> readSiteNotes(std::string_view fatBinary);

/// `device` is that of the current context.
void load(const Module& module, Device& device, const Options& options);

}  // namespace cusan::probes
