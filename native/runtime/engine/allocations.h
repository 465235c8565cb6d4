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
  /// For a tensor, which PyTorch has carved from a larger allocation: the serial of the last access before it.
  std::optional<uint64_t> tensorSince{};
  /// The program's own memory, which may share its pages with anything.
  bool registered = false;
  /// The device whose reset frees it. Pools and reserved addresses outlive that.
  std::optional<int> device{};
  /// The serial of the latest write to any of it, and whether that was a copy's.
  mutable uint64_t written = 0;
  mutable bool copiedTo = false;
};

/// The live memory that CUDA allocated or registered, and the tensors in it.
class Allocations {
 public:
  void add(const Allocation& allocation) {
    const std::scoped_lock hold(lock_);
    ByStart& layer = allocation.tensorSince ? tensors_ : whole_;
    remove(layer, allocation.range);
    layer.emplace(allocation.range.begin, allocation);
  }

  /// Removes all that overlap `range`.
  void remove(Range range) {
    const std::scoped_lock hold(lock_);
    remove(whole_, range);
    remove(tensors_, range);
  }

  void removeTensor(uintptr_t start) {
    const std::scoped_lock hold(lock_);
    tensors_.erase(start);
  }

  // The next three are for the thread that has the detector. What they return lasts until the next change.

  /// The tensor that holds `address`, or else the allocation.
  [[nodiscard]] const Allocation* find(uintptr_t address) const {
    const Allocation* tensor = find(tensors_, address);
    return tensor != nullptr ? tensor : findWhole(address);
  }
  [[nodiscard]] const Allocation* findWhole(uintptr_t address) const { return find(whole_, address); }
  /// The first address after `address` at which `find` may answer otherwise.
  [[nodiscard]] uintptr_t boundaryAfter(uintptr_t address) const {
    return std::min(boundaryAfter(tensors_, address), boundaryAfter(whole_, address));
  }

  void forEachWhole(auto visit) const {
    for (const auto& entry : whole_) visit(entry.second);
  }

  /// `find` for any thread. Gives up rather than wait: a writer may itself be waiting for the caller.
  std::optional<Allocation> tryFind(uintptr_t address) {
    const std::unique_lock hold(lock_, std::try_to_lock);
    const Allocation* found = hold ? find(address) : nullptr;
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

 private:
  using ByStart = std::map<uintptr_t, Allocation>;

  static const Allocation* find(const ByStart& layer, uintptr_t address) {
    const auto next = layer.upper_bound(address);
    if (next == layer.begin()) return nullptr;
    const Allocation& before = std::prev(next)->second;
    return address < before.range.end ? &before : nullptr;
  }

  static uintptr_t boundaryAfter(const ByStart& layer, uintptr_t address) {
    if (const Allocation* holder = find(layer, address)) return holder->range.end;
    const auto next = layer.upper_bound(address);
    return next == layer.end() ? UINTPTR_MAX : next->first;
  }

  static void remove(ByStart& layer, Range range) {
    const Allocation* first = find(layer, range.begin);
    layer.erase(layer.lower_bound(first != nullptr ? first->range.begin : range.begin), layer.lower_bound(range.end));
  }

  SilentLock lock_;
  ByStart whole_;
  ByStart tensors_;
};

}  // namespace cusan
