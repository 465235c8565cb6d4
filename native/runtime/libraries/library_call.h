#pragma once

#include <vector>

#include "runtime/engine/detector.h"

namespace cusan {

struct Code;

/// Spans a call into a library whose operands are known. They stand for all that its kernels and copies touch, so that
/// tensor copies hide nothing, and its own workspaces and flags make no noise. Its waits and events count as ever.
class LibraryCall {
 public:
  struct Operand {
    Region region;
    Direction direction;
    /// Otherwise the library uses only some of those bytes.
    bool exact = true;
  };
  struct Operands {
    const char* call;
    StreamHandle stream;
    std::vector<Operand> buffers;
    /// Where the program made the call, if that was before this span, as within one of NCCL's groups.
    const Stack* stack = nullptr;
    /// Whose default stream is meant, if not the current device's.
    std::optional<int> device{};
  };

  /// Operands on several streams are those of one group.
  explicit LibraryCall(std::vector<Operands> operands);
  ~LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;

  /// The calling thread's outermost, or null.
  static LibraryCall* current();

  /// The library has refused the call, so what it has not begun will not happen.
  void refused() { operands_.clear(); }

  /// What a launch or a copy by the library counts as. The first in an operand's stream has that operand's accesses.
  Work innerWork(const Detector& detector, StreamHandle stream);
  /// Adds the use of the program's workspace that one of the library's launches proves, if any.
  void addWorkspace(Work& work, Detector& detector, const Code& code, void* const* arguments, void* const* extra) const;

 private:
  std::vector<Operands> operands_;
  bool outermost_;
  /// Of the first operands.
  const Stack* stack_ = nullptr;
};

}  // namespace cusan
