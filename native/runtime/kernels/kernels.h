// What the pass found out about each kernel, read from the notes in the program's fat binaries.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/kernels/extents/extent.h"
#include "runtime/kernels/variables.h"
#include "runtime/engine/work.h"

namespace cusan {

/// A pointer that a kernel uses: an argument, a field of one, or the address of a `__device__` variable.
struct KernelPointer {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  /// Mangled. Empty for an argument.
  std::string variable;
  mutable Extent extent;
};

struct Kernel {
  /// Without template and call arguments.
  std::string name;
  const void* module = nullptr;
  std::vector<KernelPointer> pointers;
  /// It may also use memory that none of those leads to.
  bool untraced = false;
};

/// The memory that one launch touches. The caller fills in each operation's stack and stream.
std::vector<Touch> touchesOf(const Kernel& kernel, const Launch& launch, const Allocations& allocations,
                             Variables& variables);

/// `registration` is the argument of __cudaRegisterFatBinary.
std::string_view fatBinaryOf(const void* registration);

/// `void ns::fill<int>(int*)` gives `ns::fill`.
std::string shortName(const std::string& mangled);

/// The bodies of the notes on `topic`: one for each architecture and device module. See common/notes.h.
std::vector<std::string_view> findNotes(std::string_view fatBinary, std::string_view topic);

class Kernels {
 public:
  /// `registration` is the argument of __cudaRegisterFatBinary, and `module` its result.
  void addModule(const void* module, const void* registration);
  void addFunction(const void* module, const void* hostStub, const char* mangledName);
  /// Null for a kernel that was compiled without the pass.
  [[nodiscard]] const Kernel* find(const void* hostStub) const;

 private:
  using ByName = std::map<std::string, Kernel*, std::less<>>;

  std::map<const void*, ByName> modules_;
  std::map<const void*, const Kernel*> byStub_;
};

}  // namespace cusan
