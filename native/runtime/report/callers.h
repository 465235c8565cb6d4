// Work and waits that a framework or a library makes for itself, and that the program neither wrote nor can change.
// Their stacks tell them.
#pragma once

#include "runtime/report/modules.h"
#include "runtime/report/stack.h"

namespace cusan {

enum class Caller : uint8_t {
  Program,
  /// cuFFT, cuBLAS and the like.
  NvidiaLibrary,
  /// PyTorch, as it allocates on the device or in pinned memory. CuPy too, for the latter.
  DeviceAllocator,
  PinnedAllocator,
  /// PyTorch, as it readies its random generators for a capture.
  CaptureSetUp,
  /// Of one frame, and never of a whole stack: the library that holds PyTorch's device allocator.
  AllocatorsLibrary,
};

/// Whether its calls count as `Caller::NvidiaLibrary`.
bool isNvidiaLibrary(const Module& module);

/// The detector's lock guards it.
Caller callerOf(const Stack* stack);
/// The same for the calling thread's query of an event.
Caller callerOfPoll();

}  // namespace cusan
