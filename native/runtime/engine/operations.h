// What reports say about a piece of work. Stored once for each place in the program, however often it runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "runtime/report/stack.h"

namespace cusan {

struct StreamName {
  enum class Kind : uint8_t { None, Default, PerThread, Created, Request };
  Kind kind = Kind::None;
  int device = 0;
  uint32_t number = 0;

  auto operator<=>(const StreamName&) const = default;
};

/// Its pointers must last as long as the process.
struct Operation {
  const Stack* stack = nullptr;
  /// The API call, or the kernel if there is an `argument` or a `variable`.
  const char* name = "";
  /// Counted from 1.
  uint32_t argument = 0;
  /// `None` for an access that the calling thread makes itself.
  StreamName stream;
  /// Which bytes it touches is not known exactly, so more stand for them, up to the whole allocation.
  bool unbounded = false;
  /// The `__device__` variable that a kernel uses by name.
  const char* variable = nullptr;
  /// The number of the executable graph that it is a node of, counted from 1.
  uint32_t graph = 0;

  auto operator<=>(const Operation&) const = default;
};

class Operations {
 public:
  static constexpr uint32_t kCapacity = 1 << 18;

  /// Nothing once the table is full.
  std::optional<uint32_t> idOf(const Operation& operation) {
    if (ids_.size() == kCapacity && !ids_.contains(operation)) return std::nullopt;
    const auto [it, added] = ids_.try_emplace(operation, static_cast<uint32_t>(ids_.size()));
    if (added) byId_[it->second] = &it->first;
    return it->second;
  }

  /// Safe from any thread: entries never move or change.
  const Operation& operator[](uint32_t id) const { return *byId_[id]; }

 private:
  std::map<Operation, uint32_t> ids_;
  std::array<const Operation*, kCapacity> byId_{};
};

}  // namespace cusan
