#pragma once

#include <array>
#include <span>

#include "runtime/report/report.h"

namespace cusan {

/// Turns one stack at a time into source frames, through the symbolizer that ThreadSanitizer started.
class Symbolizer {
 public:
  /// Inlined calls included. Valid until the next call.
  std::span<const Frame> framesOf(const ReportStack& stack);

 private:
  void add(const Frame& frame);
  void addFramesAt(uintptr_t pc);

  std::array<Frame, 256> frames_;
  size_t frameCount_ = 0;
  std::array<char, 512 << 10> text_{};
  size_t textSize_ = 0;
};

}  // namespace cusan
