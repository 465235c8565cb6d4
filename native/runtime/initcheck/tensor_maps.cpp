// Sees each tensor map that the driver makes, however the program comes by that function.
#include <dlfcn.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "runtime/common/driver.h"
#include "runtime/cuda/dlsym_entry.h"
#include "runtime/cuda/hook.h"
#include "runtime/initcheck/marks.h"
#include "runtime/kernels/tensor_maps.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): the linker's names for the ends of the libraries' entry points.
extern "C" [[gnu::visibility("hidden")]] cusan::Hook* __start_cusan_hooks[];
extern "C" [[gnu::visibility("hidden")]] cusan::Hook* __stop_cusan_hooks[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace cusan::initcheck {

/// A map does not say whether it is for loads or for stores.
Result encodeTiled(CUSAN_WORDS(Word)) __asm__("cuTensorMapEncodeTiled");
Result encodeTiled(CUSAN_WORDS(Word)) {
  const Result result = callDriver(CUSAN_DRIVER(cuTensorMapEncodeTiled), CUSAN_WORDS());
  if (result != CUDA_SUCCESS) return result;
  const auto [sizes, strides] = std::array{hooks::as<const uint64_t*>(w4), hooks::as<const uint64_t*>(w5)};
  markWritten(tiledRegion(static_cast<unsigned>(w1), static_cast<unsigned>(w2), w3, sizes, strides),
              StreamHandle::Legacy);
  return result;
}

namespace {

void* inPlaceOf(std::string_view symbol, void* found);

Result getProcAddress(const char* stem, void** found, int version, uint64_t flags, void* status) {
  const Result result = callDriver(CUSAN_DRIVER(cuGetProcAddress_v2), stem, found, version, flags, status);
  // It is also asked for itself, in either of its versions.
  const bool itself = result == CUDA_SUCCESS && *found == CUSAN_DRIVER(cuGetProcAddress_v2);
  if (result == CUDA_SUCCESS) *found = inPlaceOf(itself ? "cuGetProcAddress_v2" : stem, *found);
  return result;
}

void* inPlaceOf(std::string_view symbol, void* found) {
  if (found == nullptr) return nullptr;
  if (symbol == "cuGetProcAddress_v2") return reinterpret_cast<void*>(getProcAddress);
  if (symbol == "cuTensorMapEncodeTiled") return reinterpret_cast<void*>(encodeTiled);
  const std::span<Hook*> table(__start_cusan_hooks, __stop_cusan_hooks);
  const auto hook = std::ranges::find(table, symbol, [](const Hook* it) { return std::string_view(it->symbol); });
  const bool hooked = hook != table.end() && (*hook)->resolve(**hook, found) == found;
  return hooked ? reinterpret_cast<void*>((*hook)->stub) : found;
}

void* lookUp(void* library, const char* name) { return inPlaceOf(name, realDlsym(library, name)); }

}  // namespace

extern "C" void* cusanFindDlsym();

extern "C" [[gnu::used, gnu::visibility("hidden")]] void* cusanChooseDlsym(void* library, const char* name) {
  const bool ours = library != RTLD_NEXT && library != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'u';
  return ours ? reinterpret_cast<void*>(lookUp) : cusanFindDlsym();
}

}  // namespace cusan::initcheck
