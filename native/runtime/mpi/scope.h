#pragma once

#include "runtime/engine/call.h"

namespace cusan::mpi {

/// Spans one of the program's MPI calls. What MPI does meanwhile, to memory or through CUDA, is neither a race nor a
/// wait: only what the standard promises counts.
class Scope {
 public:
  /// False within another call, and in a process without CuSan's runtime, such as an mpirun that inherits a preload.
  static bool wanted();

  explicit Scope(Origin origin);

  [[nodiscard]] Origin origin() const { return origin_; }
  /// Locks the detector until the end of the scope, so use it only once MPI has returned.
  Detector& detector() { return call_.detector(); }
  /// Counts the call, and tells the user once. `what` follows the call's name.
  void notUnderstood(std::string_view what);

 private:
  Call call_;
  Origin origin_;
};

}  // namespace cusan::mpi

/// Weak, so that a program's own profiling layer still links.
#define CUSAN_MPI_FUNCTION extern "C" [[gnu::weak]] int
