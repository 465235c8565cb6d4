#include "runtime/libraries/library_call.h"

#include "runtime/cuda/captures.h"
#include "runtime/kernels/codes.h"
#include "runtime/report/advice.h"
#include "runtime/report/callers.h"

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
  if (!operands_.empty()) stack_ = operands_.front().stack;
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

// Most products leave their workspace alone. One that is split along k leaves its partial sums there, and the kernel
// that adds them up is given the first as its second argument.
void LibraryCall::addWorkspace(Work& work, Detector& detector, const Code& code, void* const* arguments,
                               void* const* extra) const {
  if (!code.name.ends_with("splitKreduce_kernel") || !code.parameters || code.parameters->size() < 2) return;
  const auto words = code.pack(arguments, extra);
  const size_t index = (*code.parameters)[1].offset / sizeof(uint64_t);
  if (!words || index >= words->size()) return;
  const uintptr_t sums = (*words)[index];
  const Allocation* holder = detector.allocations().findWhole(sums);
  if (holder == nullptr || callerOf(holder->stack) == Caller::NvidiaLibrary) return;
  work.touches.push_back({Range{sums, sums + sizeof(uint16_t)},
                          holder->space,
                          Direction::Write,
                          {.stack = stack_, .name = kWorkspaceUse}});
}

}  // namespace cusan
