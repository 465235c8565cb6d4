#pragma once

#include "runtime/engine/detector.h"

namespace cusan {

/// Spans one intercepted call. Hides from the watcher what CUDA and this runtime do to memory meanwhile.
class Call {
 public:
  /// `No` for what is not a call of the program's.
  enum class Counted : uint8_t { No, Yes };

  explicit Call(Counted counted = Counted::Yes);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Whether the calling thread is inside an intercepted call, which accounts for all the calls that it makes.
  static bool inProgress();
  static bool anyHoldsDetector();

  /// Locks the detector until `unlock` or the end of the call.
  Detector& detector();
  /// Must precede whatever may block.
  void unlock();

 private:
  HostClocks::Caller caller_;
  bool locked_ = false;
};

}  // namespace cusan
