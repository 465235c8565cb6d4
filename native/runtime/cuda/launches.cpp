// Kernel launches.
#include "runtime/cuda/hook.h"
#include "runtime/cuda/programmatic_events.h"
#include "runtime/kernels/looks.h"
#include "runtime/libraries/library_call.h"

namespace cusan {
namespace {

Work workInLibrary(Context& cusan, StreamHandle stream, const Code* code, const LaunchRequest& request) {
  LibraryCall* library = LibraryCall::current();
  if (library == nullptr) return {};
  Work work = library->innerWork(cusan.call.detector(), stream);
  if (code != nullptr) library->addWorkspace(work, cusan.call.detector(), *code, request.arguments, request.extra);
  return work;
}

/// Gives the kernel its place in the order. Its events may fire while it runs, so they come before it.
void enqueue(Context& cusan, StreamHandle stream, Work work, const Code* code, const probes::Overlap& overlap) {
  for (const Handle event : {overlap.programmaticEvent, overlap.launchCompletionEvent}) {
    if (event == nullptr) continue;
    forgetProgrammaticEvent(cusan.call.detector(), event);
    cusan->recordEvent(event, stream);
  }
  count(Counter::Launches);
  cusan->enqueue(stream, std::move(work));
  if (overlap.programmaticEvent != nullptr) {
    noteProgrammaticEvent(cusan.call.detector(), overlap.programmaticEvent, stream, code);
  }
}

void launch(Context& cusan, const LaunchRequest& request, CUstream raw, const probes::Overlap& overlap = {}) {
  const StreamHandle stream = cusan.stream(raw);
  auto described = describeLaunch(cusan.call, request);
  const Code* code = described.code;
  probes::StreamLaunch probed(cusan.call, stream, code, overlap);
  followPrimaries(cusan.call.detector(), stream, probed);
  const auto forward = [&] { return probed.around([&] { return cusan.forward(); }); };
  if (cusan->capturing(stream)) {
    if (!forward()) return;
    Work work = workInLibrary(cusan, stream, code, request);
    work.kernel = std::make_shared<const KernelLaunch>(std::move(described));
    enqueue(cusan, stream, std::move(work), code, overlap);
    return probed.queued();
  }
  // The plan would copy them, as a graph's node needs them again.
  auto proved = described.proved ? std::exchange(described.byFormulas, std::nullopt) : std::nullopt;
  Plan plan = planLaunch(cusan.call.detector(), described, cusan->nextOn(stream));
  if (proved) plan.work.touches = std::move(*proved);
  if (!launchAsPlanned(cusan.call, plan, stream, forward)) return;
  count(plan.counter);
  if (code != nullptr && code->hasUnwatched() && !described.inLibrary)
    addUnwatched(cusan.call.detector(), described, plan.work);
  enqueue(cusan, stream, described.inLibrary ? workInLibrary(cusan, stream, code, request) : std::move(plan.work), code,
          overlap);
  probed.queued();
}

probes::Overlap overlapOf(std::span<const CUlaunchAttribute> attributes) {
  constexpr int kLaunchCompletionEvent = 12;
  probes::Overlap overlap;
  for (const auto& [id, padding, value] : attributes) {
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
      overlap.isDependent = value.programmaticStreamSerializationAllowed != 0;
    } else if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) {
      overlap.programmaticEvent = value.programmaticEvent.event;
      overlap.firesAtStart |= value.programmaticEvent.triggerAtBlockStart != 0;
    } else if (id == kLaunchCompletionEvent) {
      // Both kinds of value begin with the event.
      overlap.launchCompletionEvent = value.programmaticEvent.event;
      overlap.firesAtStart = true;
    }
  }
  return overlap;
}

void launchConfigured(Context& cusan, const CUlaunchConfig* config, void* function, void** arguments, void** extra) {
  if (config == nullptr) return void(cusan.forward());
  const Shape shape{config->gridDimX,  config->gridDimY,  config->gridDimZ,
                    config->blockDimX, config->blockDimY, config->blockDimZ};
  launch(cusan, {function, shape, arguments, extra}, config->hStream, overlapOf({config->attrs, config->numAttrs}));
}

}  // namespace

// clang-format off
#define CUSAN_SHAPE unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz
CUSAN_AROUND(PTSZ, cuLaunchKernel, (void* function, CUSAN_SHAPE, Word, CUstream stream, void** arguments, void** extra),
             launch(cusan, {function, {gx, gy, gz, bx, by, bz}, arguments, extra}, stream))
CUSAN_AROUND(PTSZ, cuLaunchCooperativeKernel, (void* function, CUSAN_SHAPE, Word, CUstream stream, void** arguments),
             launch(cusan, {function, {gx, gy, gz, bx, by, bz}, arguments, nullptr}, stream))
CUSAN_AROUND(PTSZ, cuLaunchKernelEx, (const CUlaunchConfig* config, void* function, void** arguments, void** extra),
             launchConfigured(cusan, config, function, arguments, extra))
// clang-format on

}  // namespace cusan
