#pragma once

#include <mutex>
#include <optional>

#include "runtime/common/lock.h"
#include "runtime/engine/address_map.h"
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
    layer.insert(remove(layer, allocation.range), allocation.range.begin, allocation);
  }

  /// Removes all that overlap `range`.
  void remove(Range range) {
    const std::scoped_lock hold(lock_);
    remove(whole_, range);
    remove(tensors_, range);
  }

  void removeTensor(uintptr_t start) {
    const std::scoped_lock hold(lock_);
    if (const auto it = tensors_.from(start); it != tensors_.end() && it->first == start) tensors_.erase(it);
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
    for (const auto& entry : whole_.tree()) visit(entry.second);
  }

  /// `find` for any thread. Gives up rather than wait: a writer may itself be waiting for the caller.
  std::optional<Allocation> tryFind(uintptr_t address) {
    const std::unique_lock hold(lock_, std::try_to_lock);
    if (!hold) return std::nullopt;
    for (const ByStart* layer : {&tensors_, &whole_}) {
      if (const Allocation* found = holder(*layer, layer->tree().lower_bound(address), address)) return *found;
    }
    return std::nullopt;
  }

 private:
  using ByStart = AddressMap<Allocation>;

  /// `next` is the first at or after `address`.
  static const Allocation* holder(const ByStart& layer, auto next, uintptr_t address) {
    if (next == layer.tree().end() || next->first != address) {
      if (next == layer.tree().begin()) return nullptr;
      --next;
    }
    return address < next->second.range.end ? &next->second : nullptr;
  }

  static const Allocation* find(ByStart& layer, uintptr_t address) {
    return holder(layer, layer.from(address), address);
  }

  static uintptr_t boundaryAfter(ByStart& layer, uintptr_t address) {
    if (const Allocation* found = find(layer, address)) return found->range.end;
    const auto next = layer.tree().upper_bound(address);
    return next == layer.tree().end() ? UINTPTR_MAX : next->first;
  }

  /// Returns the first that is left after the range.
  static ByStart::Place remove(ByStart& layer, Range range) {
    auto it = layer.from(range.begin);
    if (it != layer.begin() && std::prev(it)->second.range.end > range.begin) --it;
    while (it != layer.end() && it->first < range.end) it = layer.erase(it);
    return it;
  }

  SilentLock lock_;
  mutable ByStart whole_;
  mutable ByStart tensors_;
};

}  // namespace cusan
