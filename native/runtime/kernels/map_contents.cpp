#include "runtime/kernels/map_contents.h"

#include <bit>

#include "runtime/common/driver.h"
#include "runtime/common/token.h"
#include "runtime/kernels/patching.h"
#include "runtime/kernels/tensor_maps.h"

namespace cusan {
namespace {

constexpr uint32_t kMostLooks = 4;
constexpr uint64_t kMostBytes = uint64_t{1} << 32;

/// Zero if all its bytes are. Nothing if the driver will not copy them.
std::optional<uint64_t> digestOf(Range range, StreamHandle stream) {
  constexpr uint64_t kPart = 4 << 20;
  if (range.size() > kMostBytes) return std::nullopt;
  const BesideCapture beside;
  std::vector<uint64_t> words;
  uint64_t digest = 0;
  for (uintptr_t at = range.begin; at < range.end; at += kPart) {
    const size_t size = std::min(kPart, range.end - at);
    words.assign((size + sizeof(uint64_t) - 1) / sizeof(uint64_t), 0);
    if (callDriver(CUSAN_DRIVER(cuMemcpyDtoHAsync_v2), words.data(), at, size, stream) != 0 ||
        callDriver(CUSAN_DRIVER(cuStreamSynchronize), stream) != 0) {
      return std::nullopt;
    }
    for (const uint64_t word : words) digest = (std::rotl(digest, 23) ^ word) * kGoldenRatio;
  }
  return digest;
}

}  // namespace

MapContents::MapContents(Call& call, Plan& plan, StreamHandle stream) : call_(call), plan_(plan), stream_(stream) {
  const KernelLaunch& launch = *plan.launch;
  call.detector();
  if (!plan.wantsLook || !launch.words || launch.code->looksAtMaps == kMostLooks) return;
  const auto regions = TensorMaps::instance().in(*launch.words);
  if (regions.empty()) return;
  ++launch.code->looksAtMaps;
  if (!Patching::instance().drains(call)) return;
  for (const auto& [word, region] : regions) maps_.push_back({word, region, digestOf(region.hull(), stream)});
}

void MapContents::compare() {
  if (maps_.empty() || plan_.counter != Counter::ObservedLaunches) return;
  call_.unlock();
  const auto hasChanged = [&](const Map& it) { return it.digest != digestOf(it.region.hull(), stream_); };
  std::vector<bool> changed;
  std::ranges::transform(maps_, std::back_inserter(changed), hasChanged);
  call_.detector();
  Touches& touches = plan_.work.touches;
  const auto isStore = [](const Touch& it) {
    return it.direction != Direction::Read && it.operation.basis == Basis::Exact;
  };
  // With no result in sight, it has written the values that were there.
  if (std::ranges::count(changed, true) == 0 && std::ranges::none_of(touches, isStore)) return;
  auto& writes = plan_.launch->code->writesThroughMap;
  for (size_t index = 0; index < maps_.size(); ++index) {
    // Zeros that stay may be a result.
    if (changed[index] || maps_[index].digest.value_or(0) != 0) writes[maps_[index].word] |= changed[index];
  }
  // The maps' touches come last, in the same order.
  for (size_t index = 0; Touch& touch : std::span(touches).last(maps_.size())) {
    const auto known = writes.find(maps_[index++].word);
    touch.direction = known == writes.end() || known->second ? Direction::Write : Direction::Read;
  }
}

}  // namespace cusan
