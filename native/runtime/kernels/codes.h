// The kernels behind the driver's handles.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "runtime/common/lock.h"
#include "runtime/kernels/formulas.h"
#include "runtime/kernels/site.h"
#include "runtime/kernels/unwatched.h"

namespace cusan {

/// A kernel as one context has loaded it.
struct Loaded {
  void* function = nullptr;
  void* module = nullptr;
};

/// Never freed: a report may name a kernel after its module is unloaded.
struct Code {
  /// Without template and call arguments.
  std::string name;
  std::string mangledName;
  /// A CUkernel, which stands for a function in each context, or a CUfunction.
  void* handle = nullptr;
  bool isKernel = false;
  /// The CUlibrary or CUmodule that the handle came from, if that was seen.
  void* owner = nullptr;
  const Formulas* formulas = nullptr;
  /// Nothing with a driver before CUDA 12.4.
  std::optional<std::vector<Parameter>> parameters{};
  std::shared_ptr<const KernelUses> unwatched{};

  // The detector's lock guards these.
  std::unordered_map<const Stack*, Site> sites{};
  Lessons lessons{};
  bool takesTensorMaps = false;
  /// By the word that a map begins at: whether the kernel writes through it. Empty until that has been seen.
  std::map<size_t, bool> writesThroughMap{};
  uint32_t looksAtMaps = 0;

  [[nodiscard]] bool hasUnwatched() const { return unwatched != nullptr && unwatched->any(); }
  /// In the current context, which loads it if need be. Empty if it cannot.
  [[nodiscard]] Loaded loaded() const;
  /// The current device's, by mangled name. Empty if there is none.
  [[nodiscard]] Range variable(const char* symbol) const;
  /// Lays out the arguments that a launch names, one by one or as a buffer in `extra`.
  [[nodiscard]] std::optional<LibcVector<uint64_t>> pack(void* const* arguments, void* const* extra) const;
};

/// Has a lock of its own, which is never held across a call to the driver.
class Codes {
 public:
  enum class Kind : uint8_t { Kernel, Function };

  static Codes& instance();

  /// The wrappers linked this fat binary.
  void registered(const void* registration);
  /// `owner` is a CUlibrary or a CUmodule.
  void loaded(void* owner, const void* image);
  void madeFrom(void* module, void* library);
  void unloaded(void* owner);
  void named(void* handle, void* owner, const char* mangledName, Kind kind);
  void sameAs(void* function, void* kernel);

  /// Asks the driver about a handle that is new.
  Code* find(void* handle);
  /// Whether the pass has seen any of the process's kernels.
  bool anyFormulas();

 private:
  struct Entry {
    std::string mangledName;
    void* owner = nullptr;
    Kind kind = Kind::Function;
    Code* code = nullptr;
  };

  static std::optional<Entry> inquire(void* handle);

  SilentLock lock_;
  Notes notes_;
  std::unordered_map<void*, const void*> images_;
  std::unordered_map<void*, Entry> entries_;
};

/// Makes a `__device__` or `__constant__` variable an allocation, so that its name and its address are the same bytes.
void addVariable(Allocations& allocations, Range range, const char* mangledName, Space space);

}  // namespace cusan
