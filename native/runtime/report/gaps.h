// What a process left unchecked, where that is too much for its run to count as clean.
#pragma once

#include <cstdint>
#include <string_view>

namespace cusan {

enum class Gap : uint8_t { NoGpu, ContextLost, UnseenKernels, UnseenMpi, TooManyOperations, Count };

/// Only the first of each kind is written. Printed if no records are wanted.
void writeGap(Gap gap, std::string_view message);

/// The program has launched a kernel, or put one in a graph. `known` is whether the pass saw it.
void sawKernel(bool known);
/// At the end: a gap if the pass saw none of those kernels, and a note if it missed some.
void admitUnseenKernels();

}  // namespace cusan
