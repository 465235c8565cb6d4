// What the rules of libraries/vendors/ work with in this library, which has no detector.
#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/host/watcher.h"
#include "runtime/initcheck/marks.h"
#include "runtime/libraries/library_call.h"

namespace cusan {

bool active() { return true; }
bool Call::inProgress() { return false; }
void ignoreAccesses() {}
void watchAccesses() {}

LibraryCall::LibraryCall(std::vector<Operands> operands) : operands_(std::move(operands)), outermost_(true) {}

LibraryCall::~LibraryCall() {
  for (const Operands& it : operands_) {
    for (const Operand& buffer : it.buffers) {
      if (buffer.direction != Direction::Read) initcheck::markWritten(buffer.region, it.stream);
    }
  }
}

}  // namespace cusan
