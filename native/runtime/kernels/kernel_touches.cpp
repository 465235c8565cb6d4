// Places a kernel's footprints in the allocations that its pointers lead to.
#include <algorithm>
#include <cstring>

#include "runtime/kernels/kernels.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

class Placement {
 public:
  Placement(std::vector<Touch>& touches, uintptr_t pointer, const Operation& operation)
      : touches_(touches), pointer_(pointer), operation_(operation) {}

  /// False if no part of the box lies in the allocation.
  bool add(const Box& box, const std::optional<Allocation>& allocation) {
    if (!allocation) return false;
    const auto begin = static_cast<int64_t>(allocation->range.begin - pointer_);
    const auto end = static_cast<int64_t>(allocation->range.end - pointer_);
    if (begin <= box.first && box.end() <= end) {
      touch(box, allocation->space);
      return true;
    }
    Footprint parts;
    addClamped(parts, box, begin, end);
    for (const Box& part : parts) touch(part, allocation->space);
    return !parts.empty();
  }

 private:
  void touch(const Box& box, Space space) {
    operation_.unbounded = !box.exact;
    const auto as = [&](Direction direction) { touches_.push_back({box.at(pointer_), space, direction, operation_}); };
    if ((box.uses & kWrites) != 0) return as(Direction::Write);
    if ((box.uses & kAtomics) != 0) as(Direction::Atomic);
    if ((box.uses & kReads) != 0) as(Direction::Read);
  }

  std::vector<Touch>& touches_;
  uintptr_t pointer_;
  Operation operation_;
};

void addArgument(std::vector<Touch>& touches, const Footprint& footprint, uintptr_t pointer, const Operation& operation,
                 const Allocations& allocations) {
  const auto own = allocations.find(pointer);
  Placement placement(touches, pointer, operation);
  bool placed = own.has_value();
  for (const Box& box : footprint) {
    if (placement.add(box, own)) continue;
    // A pointer may lie outside what it is used for: at the end of a range, or before an array that counts from 1.
    placed |= placement.add(box, allocations.find(pointer + box.first)) ||
              (!own && placement.add(box, allocations.find(pointer - 1)));
  }
  if (!placed) count(Counter::UnknownPointers);
}

}  // namespace

std::vector<Touch> touchesOf(const Kernel& kernel, const Launch& launch, const Allocations& allocations,
                             Variables& variables) {
  const auto& [grid, block] = std::tie(launch.grid, launch.block);
  const LaunchValues values{{grid[0], grid[1], grid[2], block[0], block[1], block[2]}, launch.arguments};
  if (kernel.untraced) count(Counter::UnknownPointers);
  std::vector<Touch> touches;
  touches.reserve(2 * kernel.pointers.size());
  for (const auto& [parameter, offset, name, extent] : kernel.pointers) {
    const Footprint& footprint = extent.footprintOf(values);
    if (footprint.empty()) continue;
    Operation operation;
    operation.name = kernel.name.c_str();
    if (name.empty()) {
      uintptr_t pointer = 0;
      std::memcpy(&pointer, static_cast<const char*>(launch.arguments[parameter]) + offset, sizeof pointer);
      operation.argument = parameter + 1;
      if (pointer != 0) addArgument(touches, footprint, pointer, operation, allocations);
    } else if (const auto variable = variables.find(kernel.module, name)) {
      operation.variable = variable->variable;
      Placement placement(touches, variable->range.begin, operation);
      for (const Box& box : footprint) placement.add(box, variable);
    }
  }
  // Two places in the program are reported once, so a certain race must be met before a possible one.
  std::ranges::partition(touches, [](const Touch& touch) { return !touch.operation.unbounded; });
  return touches;
}

}  // namespace cusan
