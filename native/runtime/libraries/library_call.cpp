#include "runtime/libraries/library_call.h"

#include "runtime/cuda/captures.h"

namespace cusan {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local LibraryCall* outermost = nullptr;

}  // namespace

LibraryCall::LibraryCall(std::vector<Operands> operands)
    : operands_(std::move(operands)), outermost_(outermost == nullptr) {
  if (!outermost_) return;
  outermost = this;
  for (Operands& it : operands_) {
    if (it.stack == nullptr) it.stack = Stacks::here();
  }
}

LibraryCall::~LibraryCall() {
  if (!outermost_) return;
  outermost = nullptr;
  // It may have had nothing to launch, as a collective of one rank has not, but the program cannot count on that.
  while (!operands_.empty()) {
    Call call(Call::Counted::No);
    const StreamHandle stream = operands_.front().stream;
    Streams::currentDevice() = operands_.front().device.value_or(Streams::currentDevice());
    call.detector().enqueue(stream, innerWork(call.detector(), stream));
    nameWhatWasCaptured(call);
  }
}

LibraryCall* LibraryCall::current() { return outermost; }

Work LibraryCall::innerWork(const Detector& detector, StreamHandle stream) {
  Work work;
  std::erase_if(operands_, [&](const Operands& it) {
    const bool elsewhere = stream <= StreamHandle::PerThread && it.device && it.device != Streams::currentDevice();
    if (it.stream != stream || elsewhere) return false;
    for (const auto& [region, direction, exact] : it.buffers) {
      const Operation operation{.stack = it.stack, .name = it.call, .basis = exact ? Basis::Exact : Basis::Bounded};
      if (region.size() > 0) work.touches.push_back({region, detector.spaceOf({region, false}), direction, operation});
    }
    return true;
  });
  return work;
}

}  // namespace cusan
