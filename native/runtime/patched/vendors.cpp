#include "runtime/patched/vendors.h"

#include <algorithm>
#include <array>
#include <string>

#include "runtime/libraries/library_call.h"
#include "runtime/report/callers.h"
#include "runtime/report/modules.h"
#include "runtime/report/stack.h"

namespace cusan::patched {
namespace {

/// Beside those of `isNvidiaLibrary`.
constexpr auto kLibraries = std::to_array<std::string_view>(
    {"libcufile", "libnccl", "libnvshmem", "libtorch_cuda", "libc10_cuda", "xla_cuda_plugin", "libtensorflow",
     "libonnxruntime", "libmpi", "libopen-pal", "libuct", "libucc"});

/// Of Python, with kernels in modules of many names.
constexpr auto kPackages = std::to_array<std::string_view>(
    {"-packages/torchvision/", "-packages/torchaudio/", "-packages/cupy/", "-packages/cupyx/"});

bool isVendors(const cusan::Module& module) {
  return isNvidiaLibrary(module) ||
         std::ranges::any_of(kLibraries, [&](std::string_view it) { return module.name().starts_with(it); }) ||
         std::ranges::any_of(kPackages, [&](std::string_view it) { return module.path.find(it) != it.npos; });
}

}  // namespace

bool isOfVendor(const void* image) {
  const cusan::Module holder = moduleOf(reinterpret_cast<uintptr_t>(image));
  if (!holder.path.empty()) return isVendors(holder);
  if (LibraryCall::current() != nullptr) return true;
  for (const uintptr_t pc : Stacks::here()->pcs) {
    const cusan::Module caller = moduleOf(pc);
    if (!caller.name().starts_with("libCusan") && !caller.name().starts_with("libcuda")) return isVendors(caller);
  }
  return false;
}

bool isNamedByVendor(std::string_view kernel) {
  return kernel.starts_with("cupy_") || kernel.starts_with("ncclDev") || kernel.starts_with("nvjet_");
}

}  // namespace cusan::patched
