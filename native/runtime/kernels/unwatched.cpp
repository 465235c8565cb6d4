#include "runtime/kernels/unwatched.h"

#include "runtime/engine/call.h"
#include "runtime/kernels/codes.h"
#include "runtime/kernels/tensor_maps.h"

namespace cusan {
namespace {

using Of = UnwatchedUse::Of;
using Happens = UnwatchedUse::Happens;

using Objects = std::map<uint64_t, std::vector<Region>>;

/// Each device numbers its own. Never destroyed: programs call CUDA from static destructors.
Objects& objectsOf(Of kind, int device = Streams::currentDevice()) {
  static auto* all = new std::map<std::pair<Of, int>, Objects>;
  return (*all)[{kind, device}];
}

Operation boundOf(const KernelLaunch& launch) {
  return {.stack = launch.stack, .name = launch.code->name.c_str(), .kernel = true, .basis = Basis::Bounded};
}

class Additions {
 public:
  Additions(Detector& detector, const KernelLaunch& launch, Touches& touches)
      : detector_(detector), launch_(launch), touches_(touches) {
    const auto write = std::ranges::find_if(touches, [](const Touch& it) {
      return it.direction != Direction::Read && it.operation.basis != Basis::Bounded;
    });
    if (write != touches.end()) write_ = write->operation;
  }

  void addConstants() {
    for (const Touch& read : launch_.constants) {
      Operation& operation = touches_.emplace_back(read).operation;
      if (operation.someOf != 0) vouchFor(operation, Happens::BeforeWrites);
    }
  }

  void addObjects(const UnwatchedUse& use) {
    const auto& objects = objectsOf(use.of, launch_.device.value_or(Streams::currentDevice()));
    const auto& parameters = launch_.code->parameters;
    const bool isNamed = use.parameter && launch_.words && parameters && *use.parameter < parameters->size();
    const size_t at = isNamed ? (*parameters)[*use.parameter].offset + use.offset : 0;
    if (!isNamed || at % sizeof(uint64_t) != 0 || at / sizeof(uint64_t) >= launch_.words->size()) {
      for (const auto& [handle, regions] : objects) {
        for (const Region& region : regions) add(region, use.direction);
      }
      return;
    }
    const auto object = objects.find((*launch_.words)[at / sizeof(uint64_t)]);
    if (object == objects.end()) return;
    for (const Region& region : object->second) {
      Touch* touch = add(region, use.direction);
      if (touch == nullptr) continue;
      touch->operation.argument =
          std::ranges::upper_bound(*parameters, at, {}, &Parameter::offset) - parameters->begin();
      if (touch->space != Space::Device || object->second.size() > 1) continue;
      touch->operation.someOf = region.size();
      vouchFor(touch->operation, use.happens);
    }
  }

  /// Watching has dealt with the maps among the arguments, if it has seen any.
  void addTensorMaps(Direction direction) {
    if (launch_.code->takesTensorMaps) return;
    TensorMaps& maps = TensorMaps::instance();
    const auto given = launch_.words ? maps.in(*launch_.words) : std::map<size_t, Region>();
    for (const auto& [key, region] : given.empty() ? maps.neverPassed() : given) add(region, direction);
  }

  /// The device's heap is no known allocation, and the same address in it may be another block each time.
  void doubtHeap() {
    for (Touch& touch : touches_) {
      if (detector_.allocations().findWhole(touch.region.hull().begin) == nullptr)
        touch.operation.basis = Basis::Bounded;
    }
  }

 private:
  /// Null if that memory has been freed.
  Touch* add(const Region& region, Direction direction) {
    const uintptr_t start = region.hull().begin;
    if (isInArray(start) && detector_.allocations().findWhole(start) == nullptr) return nullptr;
    return &touches_.emplace_back(Touch{region, detector_.spaceOf({region, false}), direction, boundOf(launch_)});
  }

  /// A use that must precede a write is as sure as that write.
  void vouchFor(Operation& operation, Happens happens) const {
    if (happens == Happens::Always) operation.basis = Basis::Exact;
    if (happens != Happens::BeforeWrites || !write_) return;
    operation.basis = write_->basis;
    operation.lookout = write_->lookout;
    operation.dataMayDiffer = write_->dataMayDiffer;
  }

  Detector& detector_;
  const KernelLaunch& launch_;
  Touches& touches_;
  std::optional<Operation> write_;
};

}  // namespace

void addObject(Of kind, uint64_t handle, std::vector<Region> regions) { objectsOf(kind)[handle] = std::move(regions); }
void removeObject(Of kind, uint64_t handle) { objectsOf(kind).erase(handle); }

Touches placeConstants(Call& call, const KernelLaunch& launch) {
  Touches touches;
  for (const UnwatchedUse& use : launch.code->unwatched->uses()) {
    if (use.of != Of::Constant) continue;
    call.unlock();
    const Range whole = launch.code->variable(use.variable.c_str());
    const Range bytes = Range{whole.begin + use.bytes.begin, whole.begin + use.bytes.end}.within(whole);
    if (bytes.size() == 0) continue;
    if (launch.byFormulas && !launch.code->formulas->callsOut) {
      std::ranges::copy_if(*launch.byFormulas, std::back_inserter(touches),
                           [&](const Touch& it) { return it.region.hull().meets(whole); });
      continue;
    }
    Allocations& allocations = call.detector().allocations();
    addVariable(allocations, whole, use.variable.c_str(), Space::Device);
    Operation operation = boundOf(launch);
    operation.someOf = use.happens != Happens::Perhaps ? bytes.size() : 0;
    operation.variable = allocations.findWhole(whole.begin)->variable;
    touches.push_back({bytes, Space::Device, Direction::Read, operation});
  }
  return touches;
}

void addUnwatched(Detector& detector, const KernelLaunch& launch, Work& work) {
  Additions additions(detector, launch, work.touches);
  additions.addConstants();
  for (const UnwatchedUse& use : launch.code->unwatched->uses()) {
    if (use.hasHandle()) additions.addObjects(use);
    if (use.of == Of::TensorMap) additions.addTensorMaps(use.direction);
    if (use.of == Of::Heap) additions.doubtHeap();
    if (use.of == Of::Anything && work.unchecked == nullptr) {
      work.unchecked = detector.noteOnce("the work that kernel " + launch.code->name + " launches was not checked.");
    }
  }
}

}  // namespace cusan
