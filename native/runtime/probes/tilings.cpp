#include "runtime/probes/tilings.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/common/lock.h"

namespace cusan::probes {
namespace {

using device::Tilings;

/// By CUtensorMapDataType. The types that follow are packed, with padding that differs between the two sides.
constexpr std::array<uint8_t, 13> kElementBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

Tilings* newTilings() {
  void* memory = mmap(nullptr, sizeof(Tilings), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED ? static_cast<Tilings*>(memory) : nullptr;
}

struct Tables {
  /// The first is no context's. It holds the maps that are encoded before a context's first launch.
  std::vector<Tilings*> views = {newTilings()};
  std::array<std::array<uint64_t, Tilings::kWays>, Tilings::kSets> lastEncoded{};
  uint64_t encoded = 0;
};

SilentLock tablesLock;

Tables& lockedTables() {
  // Never freed: kernels may outlive static destructors.
  static Tables* tables = nullptr;
  if (tables == nullptr) tables = new Tables;
  return *tables;
}

device::Tiling tilingOf(const TiledMap& tiled) {
  device::Tiling tiling{tiled.start, {}, {kElementBytes[tiled.type]}, {}, {}};
  for (unsigned axis = 0; axis < device::kMostAxes; ++axis) {
    const bool exists = axis < tiled.rank;
    // Without interleaving, the first axis has no step.
    const uint32_t step = exists && axis > 0 ? tiled.steps[axis] : 1;
    tiling.sizes[axis] = exists ? tiled.sizes[axis] : 1;
    tiling.counts[axis] = static_cast<uint16_t>(exists ? (tiled.box[axis] + step - 1) / step : 1);
    tiling.steps[axis] = static_cast<uint16_t>(step);
    if (exists && axis > 0) tiling.strides[axis] = tiled.strides[axis - 1];
  }
  return tiling;
}

}  // namespace

void addTensorMap(const TiledMap& tiled) {
  if (tiled.interleave != 0 || tiled.type >= kElementBytes.size()) return;
  const uint64_t key = device::keyOfMap(static_cast<const uint64_t*>(tiled.map));
  const size_t index = key % Tilings::kSets;
  const std::scoped_lock hold(tablesLock);
  Tables& tables = lockedTables();
  if (tables.views[0] == nullptr) return;
  const auto& keys = tables.views[0]->sets[index].keys;
  auto& ages = tables.lastEncoded[index];
  const auto* known = std::ranges::find(keys, key);
  const auto way = known != keys.end() ? known - keys.begin() : std::ranges::min_element(ages) - ages.begin();
  ages[way] = ++tables.encoded;
  if (known != keys.end()) return;
  for (Tilings* view : tables.views) {
    Tilings::Set& set = view->sets[index];
    std::atomic_ref(set.keys[way]).store(0);
    set.tilings[way] = tilingOf(tiled);
    std::atomic_ref(set.keys[way]).store(key);
  }
}

Tilings* viewOfTilings() {
  const std::scoped_lock hold(tablesLock);
  Tables& tables = lockedTables();
  Tilings* view = tables.views[0] != nullptr ? newTilings() : nullptr;
  if (view == nullptr) return nullptr;
  if (tables.encoded > 0) *view = *tables.views[0];
  return tables.views.emplace_back(view);
}

}  // namespace cusan::probes
