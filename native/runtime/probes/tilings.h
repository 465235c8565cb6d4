// Keeps what the program's tensor maps describe where its kernels' probes can read it.
#pragma once

#include "runtime/device/tilings.h"

namespace cusan::probes {

/// The arguments of cuTensorMapEncodeTiled.
struct TiledMap {
  const void* map;
  unsigned type;
  unsigned rank;
  uintptr_t start;
  const uint64_t* sizes;
  const uint64_t* strides;
  const uint32_t* box;
  const uint32_t* steps;
  unsigned interleave;
};

void addTensorMap(const TiledMap& tiled);

/// A copy of the table that is kept up to date, as each context must register memory of its own. Null if there is no
/// room.
device::Tilings* viewOfTilings();

}  // namespace cusan::probes
