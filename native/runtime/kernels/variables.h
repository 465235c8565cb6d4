// `__device__` and `__constant__` variables. Each becomes an allocation on a device when it is first used there, so
// that its name, its symbol and its address all stand for the same bytes.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runtime/engine/allocations.h"

namespace cusan {

class Variables {
 public:
  /// Asks the CUDA runtime that registered `symbol` for its address on the current device. Null if it has none.
  using Locate = const void* (*)(const void* symbol);

  explicit Variables(Allocations& allocations) : allocations_(allocations) {}

  void add(const void* module, const void* symbol, const char* mangledName, uint64_t size, Locate locate);

  /// On the current device, by the host's symbol.
  std::optional<Allocation> find(const void* symbol);
  /// On the current device, by the name in a module that __cudaRegisterFatBinary returned.
  std::optional<Allocation> find(const void* module, std::string_view mangledName);

 private:
  struct Variable {
    const char* name;
    uint64_t size;
    Locate locate;
    std::map<int, uintptr_t> addressByDevice;
  };

  Allocations& allocations_;
  std::map<const void*, Variable> bySymbol_;
  std::map<const void*, std::map<std::string, const void*, std::less<>>> symbolsByModule_;
};

}  // namespace cusan
