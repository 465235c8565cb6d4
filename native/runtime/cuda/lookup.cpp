// Answers the look-ups of hooked functions with their stubs.
#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <string>

#include "runtime/common/driver.h"
#include "runtime/common/process.h"
#include "runtime/cuda/dlsym_entry.h"
#include "runtime/cuda/hook.h"
#include "runtime/cuda/unmodelled.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): the linker's names for the ends of the table.
extern "C" [[gnu::visibility("hidden")]] cusan::Hook* __start_cusan_hooks[];
extern "C" [[gnu::visibility("hidden")]] cusan::Hook* __stop_cusan_hooks[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace cusan {
namespace {

std::span<Hook*> table() { return {__start_cusan_hooks, __stop_cusan_hooks}; }

/// cuMemcpyDtoH_v2_ptds gives cuMemcpyDtoH.
std::string_view stemOf(std::string_view symbol) { return symbol.substr(0, symbol.find('_')); }

/// cuGetProcAddress takes a stem, and chooses among its versions and twins. Its answer says which it chose.
void* stubFor(std::string_view stem, void* found) {
  if (found == nullptr) return nullptr;
  bool hasRule = false;
  for (Hook* hook : table()) {
    if (hook->rule == nullptr || stemOf(hook->symbol) != stem) continue;
    hasRule = true;
    auto* stub = reinterpret_cast<void*>(hook->stub);
    if (found == stub || found == hook->resolve(*hook, found)) return stub;
  }
  return unmodelledStubFor(stem, found, hasRule);
}

bool mayBeHooked(const char* name) {
  return (name[0] == 'c' && name[1] == 'u') || (name[0] == 'n' && name[1] == 'c' && name[2] == 'c');
}

void* lookUp(void* library, const char* name) {
  void* found = realDlsym(library, name);
  if (found == nullptr) return nullptr;
  const std::string_view symbol = name;
  // Each cudart asks for this first, once it has loaded the driver.
  if (symbol.starts_with("cuGetProcAddress")) Watcher::instance().driverLoaded();
  const auto hook = std::ranges::find(table(), symbol, [](const Hook* it) { return std::string_view(it->symbol); });
  if (hook != table().end()) {
    return (*hook)->resolve(**hook, found) == found ? reinterpret_cast<void*>((*hook)->stub) : found;
  }
  const bool ofDriver = symbol.size() > 2 && symbol[2] >= 'A' && symbol[2] <= 'Z';
  return ofDriver && looksLikeWork(symbol) && found == findDriverFunction(name) ? stubFor(stemOf(symbol), found)
                                                                                : found;
}

}  // namespace

// clang-format off
CUSAN_AFTER(ALWAYS, cuGetProcAddress, (const char* stem, void** found), *found = stubFor(stem, *found))
CUSAN_AFTER(ALWAYS, cuGetProcAddress_v2, (const char* stem, void** found), *found = stubFor(stem, *found))
// clang-format on

extern "C" void* cusanFindDlsym();

/// The function that `dlsym` goes on to.
extern "C" [[gnu::used, gnu::visibility("hidden")]] void* cusanChooseDlsym(void* library, const char* name) {
  const bool ours = library != RTLD_NEXT && library != RTLD_DEFAULT && mayBeHooked(name) && active();
  return ours ? reinterpret_cast<void*>(lookUp) : cusanFindDlsym();
}

}  // namespace cusan
