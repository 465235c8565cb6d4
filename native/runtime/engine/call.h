#pragma once

#include "runtime/engine/detector.h"

namespace cusan {

/// Spans one intercepted call. Hides from ThreadSanitizer what CUDA and this runtime do to memory meanwhile.
class Call {
 public:
  /// `No` for the second part of a call that is counted already.
  enum class Counted : uint8_t { No, Yes };

  explicit Call(Counted counted = Counted::Yes);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Whether the calling thread is inside an intercepted call, which accounts for all the calls that it makes.
  static bool inProgress();

  /// Locks the detector until the end of the call, so use it only once CUDA has returned.
  Detector& detector();

 private:
  bool locked_ = false;
};

}  // namespace cusan
