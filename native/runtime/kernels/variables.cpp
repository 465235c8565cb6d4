#include "runtime/kernels/variables.h"

#include <cxxabi.h>

#include <cstring>

#include "runtime/engine/streams.h"

namespace cusan {
namespace {

/// Never freed: a report may name a variable after its library is unloaded.
const char* readableName(const char* mangled) {
  const bool isMangled = std::string_view(mangled).starts_with("_Z");
  const char* name = isMangled ? abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr) : nullptr;
  return name != nullptr ? name : strdup(mangled);
}

}  // namespace

void Variables::add(const void* module, const void* symbol, const char* mangledName, uint64_t size, Locate locate) {
  bySymbol_[symbol] = {readableName(mangledName), size, locate, {}};
  symbolsByModule_[module][mangledName] = symbol;
}

std::optional<Allocation> Variables::find(const void* symbol) {
  const auto it = bySymbol_.find(symbol);
  if (it == bySymbol_.end()) return std::nullopt;
  Variable& variable = it->second;
  uintptr_t& address = variable.addressByDevice[Streams::currentDevice()];
  // A reset of the device takes the allocation away, and may move the variable.
  if (const auto known = allocations_.find(address); known && known->variable == variable.name) return known;
  const Range range = Range::of(variable.locate(symbol), variable.size);
  address = range.begin;
  if (address == 0 || range.size() == 0) return std::nullopt;
  allocations_.add({range, Space::Device, nullptr, variable.name});
  return allocations_.find(address);
}

std::optional<Allocation> Variables::find(const void* module, std::string_view mangledName) {
  const auto& symbols = symbolsByModule_[module];
  const auto it = symbols.find(mangledName);
  return it == symbols.end() ? std::nullopt : find(it->second);
}

}  // namespace cusan
