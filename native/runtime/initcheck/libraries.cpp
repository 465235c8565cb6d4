// What the rules of libraries/vendors/ work with in this library, which has no detector.
#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/host/watcher.h"
#include "runtime/initcheck/marks.h"
#include "runtime/libraries/library_call.h"
#include "runtime/libraries/pointer_table.h"

namespace cusan {

bool active() { return true; }
bool Call::inProgress() { return false; }
void ignoreAccesses() {}
void watchAccesses() {}

/// initcheck would take the copy of a table for the program's.
std::optional<std::vector<Spaced>> addressesIn(uintptr_t, size_t, StreamHandle) { return std::nullopt; }

LibraryCall::LibraryCall(std::vector<Operands> operands) : operands_(std::move(operands)), outermost_(true) {}

LibraryCall::~LibraryCall() {
  for (const Operands& it : operands_) {
    for (const Operand& buffer : it.buffers) {
      if (buffer.direction != Direction::Read) initcheck::markWritten(buffer.region, it.stream);
    }
  }
}

}  // namespace cusan
