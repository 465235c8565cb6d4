#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/common/lock.h"
#include "runtime/engine/memory.h"
#include "runtime/report/stack.h"

namespace cusan {

enum class Space : uint8_t { Device, Pinned, Managed, Pageable };

struct Allocation {
  Range range;
  Space space = Space::Device;
  /// Null for a variable, which has a name instead.
  const Stack* stack = nullptr;
  const char* variable = nullptr;
  /// From the stream-ordered allocator.
  bool pooled = false;
};

/// The live memory that CUDA allocated or registered.
class Allocations {
 public:
  void add(const Allocation& allocation) {
    const std::scoped_lock hold(lock_);
    byStart_[allocation.range.begin] = allocation;
  }

  /// Removes all that overlap `range`.
  void remove(Range range) {
    const auto first = find(range.begin);
    const std::scoped_lock hold(lock_);
    byStart_.erase(byStart_.lower_bound(first ? first->range.begin : range.begin), byStart_.lower_bound(range.end));
  }

  /// The allocation that holds `address`, for the thread that has the detector.
  [[nodiscard]] std::optional<Allocation> find(uintptr_t address) const {
    const auto next = byStart_.upper_bound(address);
    if (next == byStart_.begin()) return std::nullopt;
    const Allocation& before = std::prev(next)->second;
    return address < before.range.end ? std::optional(before) : std::nullopt;
  }

  /// The same for any thread. Gives up rather than wait: a writer may itself be waiting for the caller.
  std::optional<Allocation> tryFind(uintptr_t address) {
    const std::unique_lock hold(lock_, std::try_to_lock);
    return hold ? find(address) : std::nullopt;
  }

 private:
  SilentLock lock_;
  std::map<uintptr_t, Allocation> byStart_;
};

}  // namespace cusan
