#pragma once

#include <cstdint>

namespace cusan {

/// How to get from a frame to its caller's, as the module's unwind table says for one place in its code.
struct FrameRule {
  enum class Kind : uint8_t {
    /// It has no caller, or no table.
    Outermost,
    /// The caller's stack pointer is this frame's stack pointer, or its frame pointer, plus `size`.
    FromStackPointer,
    FromFramePointer,
    /// Only the full unwinder can follow it, as through a signal's frame.
    Intricate,
  };
  Kind kind = Kind::Outermost;
  int32_t size = 0;
  /// Where these are saved, from the caller's stack pointer. Zero for a register that keeps its value.
  int32_t returnAddress = 0;
  int32_t framePointer = 0;

  static FrameRule at(uintptr_t pc);
  /// Zero if no table covers `pc`.
  static uintptr_t startOfFunction(uintptr_t pc);
};

}  // namespace cusan
