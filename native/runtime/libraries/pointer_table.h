// A batched routine finds its matrices through a table of addresses, which earlier work in its stream may still fill.
#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/streams.h"

namespace cusan {

/// Addresses at equal distances in one allocation.
struct Spaced {
  uintptr_t first;
  uint64_t count = 1;
  uint64_t distance = 0;
};

/// What the table holds once the stream's work has ended, which this waits for without ordering anything. Nothing
/// during a capture, or if the stream does not come to rest.
std::optional<std::vector<Spaced>> addressesIn(uintptr_t table, size_t count, StreamHandle stream);

}  // namespace cusan
