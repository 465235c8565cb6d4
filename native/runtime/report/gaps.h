// What a process left unchecked, where that is too much for its run to count as clean.
#pragma once

#include <cstdint>
#include <string_view>

namespace cusan {

enum class Gap : uint8_t {
  NoGpu,
  ContextLost,
  UnseenKernels,
  UnseenMpi,
  TooManyOperations,
  TooManyRanges,
  UncheckedWork,
  UnwatchedHost,
  Count,
};

/// Only the first few different messages of each kind are written. Printed if no records are wanted.
void writeGap(Gap gap, std::string_view message);

}  // namespace cusan
