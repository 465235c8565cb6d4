#include "runtime/kernels/unwatched_reads.h"

#include "runtime/engine/call.h"
#include "runtime/kernels/codes.h"

namespace cusan {
namespace {

/// By handle. Never destroyed: programs call CUDA from static destructors.
std::map<uint64_t, Region>& textures() {
  static auto* all = new std::map<uint64_t, Region>;
  return *all;
}

bool mayReadTexture(const KernelLaunch& launch, const UnwatchedRead& read, uint64_t handle) {
  const auto& parameters = launch.code->parameters;
  if (read.source == UnwatchedRead::Source::AnyTexture || !launch.words || !parameters) return true;
  const auto standsAt = [&](size_t offset) {
    const size_t word = offset / sizeof handle;
    return word < launch.words->size() && (*launch.words)[word] == handle;
  };
  if (read.source == UnwatchedRead::Source::Texture)
    return read.parameter < parameters->size() && standsAt((*parameters)[read.parameter].offset + read.bytes.begin);
  return std::ranges::any_of(*parameters,
                             [&](Parameter it) { return it.size == sizeof handle && standsAt(it.offset); });
}

}  // namespace

void addTexture(uint64_t handle, const Region& region) { textures()[handle] = region; }
void removeTexture(uint64_t handle) { textures().erase(handle); }

Touches placeUnwatchedReads(Call& call, const KernelLaunch& launch) {
  Touches touches;
  const auto add = [&](const UnwatchedRead& read, const Region& region) -> Operation& {
    const Space space = call.detector().spaceOf({region, false});
    const bool isSure = read.precedesWrites && space == Space::Device && launch.words;
    const Operation operation{.stack = launch.stack,
                              .name = launch.code->name.c_str(),
                              .kernel = true,
                              .basis = Basis::Bounded,
                              .someOf = isSure ? region.size() : 0};
    return touches.emplace_back(Touch{region, space, Direction::Read, operation}).operation;
  };
  for (const UnwatchedRead& read : launch.code->unwatchedReads) {
    if (read.source != UnwatchedRead::Source::Constant) {
      call.detector();
      for (const auto& [handle, region] : textures()) {
        if (!mayReadTexture(launch, read, handle)) continue;
        add(read, region).argument = read.source == UnwatchedRead::Source::Texture ? read.parameter + 1 : 0;
      }
      continue;
    }
    call.unlock();
    const Range whole = launch.code->variable(read.variable.c_str());
    const Range bytes = Range{whole.begin + read.bytes.begin, whole.begin + read.bytes.end}.within(whole);
    if (bytes.size() == 0) continue;
    Allocations& allocations = call.detector().allocations();
    addVariable(allocations, whole, read.variable.c_str(), Space::Device);
    add(read, bytes).variable = allocations.findWhole(whole.begin)->variable;
  }
  return touches;
}

void addUnwatchedReads(Touches& touches, const KernelLaunch& launch, const Operation& operation) {
  const bool hasWritten = std::ranges::any_of(
      touches, [](const Touch& it) { return it.direction != Direction::Read && it.operation.basis != Basis::Bounded; });
  for (const Touch& read : launch.unwatched) {
    Operation& added = touches.emplace_back(read).operation;
    added.lookout = operation.lookout;
    added.dataMayDiffer = operation.dataMayDiffer;
    if (hasWritten && added.someOf != 0) added.basis = operation.basis;
  }
}

}  // namespace cusan
