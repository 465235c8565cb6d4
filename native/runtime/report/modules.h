// The loaded modules. Not through dladdr: that waits for any thread that is loading a library, which may be waiting
// for the caller inside CUDA.
#pragma once

#include <link.h>

#include <string_view>

namespace cusan {

struct Module {
  /// Empty for an address in no module. It lasts as long as the process.
  std::string_view path;
  uintptr_t base = 0;
  const ElfW(Dyn) * dynamic = nullptr;

  [[nodiscard]] std::string_view name() const { return path.substr(path.rfind('/') + 1); }
};

Module moduleOf(uintptr_t address);

/// The mangled name of the exported function that holds `address`, or nothing.
std::string_view exportedNameAt(const Module& module, uintptr_t address);

}  // namespace cusan
