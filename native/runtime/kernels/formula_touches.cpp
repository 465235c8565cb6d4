// Places a kernel's footprints in the allocations that its pointers lead to.
#include <algorithm>
#include <cstring>

#include "runtime/kernels/formulas.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

class Placement {
 public:
  Placement(Touches& touches, uintptr_t pointer, const Operation& operation)
      : touches_(touches), pointer_(pointer), operation_(operation) {}

  /// False if no part of the box lies in the allocation.
  bool add(const Box& box, const Allocation* allocation) {
    if (allocation == nullptr) return false;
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
    operation_.basis = box.exact ? Basis::Exact : Basis::Bounded;
    const auto as = [&](Direction direction) { touches_.push_back({box.at(pointer_), space, direction, operation_}); };
    if ((box.uses & kWrites) != 0) return as(Direction::Write);
    if ((box.uses & kAtomics) != 0) as(Direction::Atomic);
    if ((box.uses & kReads) != 0) as(Direction::Read);
  }

  Touches& touches_;
  uintptr_t pointer_;
  Operation operation_;
};

void addArgument(Touches& touches, const Footprint& footprint, uintptr_t pointer, const Operation& operation,
                 const Allocations& allocations) {
  const Allocation* own = allocations.find(pointer);
  Placement placement(touches, pointer, operation);
  bool placed = own != nullptr;
  for (const Box& box : footprint) {
    if (placement.add(box, own)) continue;
    // A pointer may lie outside what it is used for: at the end of a range, or before an array that counts from 1.
    placed |= placement.add(box, allocations.find(pointer + box.first)) ||
              (own == nullptr && placement.add(box, allocations.find(pointer - 1)));
  }
  if (!placed) count(Counter::UnknownPointers);
}

}  // namespace

Touches touchesOf(const Formulas& formulas, const LaunchValues& launch, const Variables& variables,
                  const Allocations& allocations, const Operation& operation) {
  if (formulas.untraced) count(Counter::UnknownPointers);
  Touches touches;
  touches.reserve(2 * formulas.pointers.size());
  for (const auto& [parameter, offset, name, extent] : formulas.pointers) {
    const Footprint& footprint = extent.footprintOf(launch);
    if (footprint.empty()) continue;
    Operation named = operation;
    if (name.empty()) {
      uintptr_t pointer = 0;
      std::memcpy(&pointer, static_cast<const char*>(launch.arguments[parameter]) + offset, sizeof pointer);
      named.argument = parameter + 1;
      if (pointer != 0) addArgument(touches, footprint, pointer, named, allocations);
    } else if (const auto it = variables.find(name); it != variables.end()) {
      const Allocation* variable = allocations.findWhole(it->second);
      if (variable != nullptr) named.variable = variable->variable;
      Placement placement(touches, it->second, named);
      for (const Box& box : footprint) placement.add(box, variable);
    }
  }
  return touches;
}

}  // namespace cusan
