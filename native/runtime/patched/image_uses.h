// The unwatched uses of kernels that the pass did not see, read from the images that they were loaded from.
#pragma once

#include <map>
#include <memory>

#include "runtime/kernels/unwatched.h"

namespace cusan::patched {

/// By mangled name. Those under the empty name are for any other kernel.
using UsesByKernel = std::map<std::string, UnwatchedUses, std::less<>>;

/// Told of each function that a kernel leads to, it says whether the kernel launches work whose code is unknown.
class Launches {
 public:
  void meet(std::string_view function, bool isKernel) {
    graph_ |= function == "cudaGraphLaunch";
    kernel_ |= function.starts_with("__cudaCDP2LaunchDevice") || function.starts_with("cudaLaunchDevice");
    namesKernel_ |= isKernel;
  }
  [[nodiscard]] bool areUnknown() const { return graph_ || (kernel_ && !namesKernel_); }

 private:
  bool graph_ = false;
  bool kernel_ = false;
  bool namesKernel_ = false;
};

inline bool allocatesOnHeap(std::string_view function) {
  return function == "malloc" || function.starts_with("__nv_aligned_device_malloc");
}

/// For code that cannot be read.
inline UnwatchedUses usesOfAnyObject() {
  return {{UnwatchedUse::Of::Texture}, {UnwatchedUse::Of::Surface, Direction::Write}};
}

/// Nothing if the image has no PTX that stands for its code, and in a rebuilt program, which has no reader of PTX.
/// Leaves out the kernels that call code with no PTX.
std::optional<UsesByKernel> usesInPtx(const void* image, uint32_t architecture);
/// Less exact: no use is sure to happen, and a kernel that reads one constant may read all. Has only kernels with uses.
UsesByKernel usesInCubin(std::string_view cubin, uint32_t architecture);

/// Such as 90.
uint32_t architectureOf(int device);
/// The CUlibrary or CUmodule that a kernel is from.
void* handleOfOwner(const Code& code);

/// `owner` is a CUlibrary or a CUmodule. The program may free the image when this returns, unless it lies in a file.
void addImage(void* owner, const void* image);
void shareImage(void* module, void* library);
void removeImage(void* owner);

// Vendors' images are large, so each is read only when its kernels' uses could begin to matter: once someone has asked
// for one of its variables, or has made a texture or a surface.
void readVendor(void* owner);
void readAllVendors();

/// Null if it has none, and never will.
std::shared_ptr<const KernelUses> unwatchedOf(const Code& code);

}  // namespace cusan::patched
