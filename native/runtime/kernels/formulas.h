// What the pass found out about each kernel, read from the notes in the program's fat binaries.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine/work.h"
#include "runtime/kernels/extents/extent.h"
#include "runtime/kernels/unwatched.h"

namespace cusan {

/// A pointer that a kernel uses: an argument, a field of one, or the address of a `__device__` variable.
struct KernelPointer {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  /// Mangled. Empty for an argument.
  std::string variable;
  mutable Extent extent;
};

struct Formulas {
  std::vector<KernelPointer> pointers;
  /// It may also use memory that none of those leads to.
  bool untraced = false;
  /// Its module has the kernel detector's probes, whose own accesses would count as the kernel's if it were watched.
  bool probed = false;
  /// It calls code that the pass did not see, so only its image tells all its unwatched uses.
  bool callsOut = false;
  std::shared_ptr<KernelUses> unwatched{};
};

/// The addresses of a kernel's variables on the current device, by their mangled names.
using Variables = std::map<std::string_view, uintptr_t>;

/// The memory that one launch touches. `operation` names the kernel.
Touches touchesOf(const Formulas& formulas, const LaunchValues& launch, const Variables& variables,
                  const Allocations& allocations, const Operation& operation);

/// `registration` is the argument of __cudaRegisterFatBinary.
std::string_view fatBinaryOf(const void* registration);

/// `void ns::fill<int>(int*)` gives `ns::fill`.
std::string shortName(const std::string& mangled);

/// The bodies of the notes on `topic`: one for each architecture and device module. See common/notes.h.
std::vector<std::string_view> findNotes(std::string_view fatBinary, std::string_view topic);

/// The formulas of all fat binaries that the wrappers have linked.
class Notes {
 public:
  /// `registration` is the argument of __cudaRegisterFatBinary, which cudart later hands to the driver as the image.
  void add(const void* registration);
  /// Null for a kernel that was compiled without the pass. Without an `image`, only a name that is unique is found.
  [[nodiscard]] const Formulas* find(const void* image, std::string_view mangledName) const;
  [[nodiscard]] bool any() const;

 private:
  using ByName = std::map<std::string, Formulas*, std::less<>>;

  std::map<const void*, ByName> byImage_;
};

}  // namespace cusan
