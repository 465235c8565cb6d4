// Kernel launches.
#include "runtime/cuda/hook.h"
#include "runtime/kernels/looks.h"
#include "runtime/libraries/library_call.h"
#include "runtime/probes/dependent_launch.h"

namespace cusan {
namespace {

Work workInLibrary(Context& cusan, StreamHandle stream) {
  LibraryCall* library = LibraryCall::current();
  return library != nullptr ? library->innerWork(cusan.call.detector(), stream) : Work{};
}

void launch(Context& cusan, const LaunchRequest& request, CUstream raw, bool isDependent = false) {
  const StreamHandle stream = cusan.stream(raw);
  auto described = describeLaunch(cusan.call, request);
  probes::StreamLaunch probed(cusan.call, stream, described.code, isDependent);
  const auto forward = [&] { return probed.around([&] { return cusan.forward(); }); };
  if (cusan->capturing(stream)) {
    if (!forward()) return;
    probed.queued();
    count(Counter::Launches);
    Work work = workInLibrary(cusan, stream);
    work.kernel = std::make_shared<const KernelLaunch>(std::move(described));
    return cusan->enqueue(stream, std::move(work));
  }
  Plan plan = planLaunch(cusan.call.detector(), described, cusan->nextOn(stream));
  if (!launchAsPlanned(cusan.call, plan, stream, forward)) return;
  count(Counter::Launches);
  count(plan.counter);
  cusan->enqueue(stream, described.inLibrary ? workInLibrary(cusan, stream) : std::move(plan.work));
  probed.queued();
}

bool allowsOverlap(const CUlaunchAttribute& attribute) {
  return attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
         attribute.value.programmaticStreamSerializationAllowed != 0;
}

void launchConfigured(Context& cusan, const CUlaunchConfig* config, void* function, void** arguments, void** extra) {
  if (config == nullptr) return void(cusan.forward());
  const Shape shape{config->gridDimX,  config->gridDimY,  config->gridDimZ,
                    config->blockDimX, config->blockDimY, config->blockDimZ};
  const std::span attributes(config->attrs, config->numAttrs);
  launch(cusan, {function, shape, arguments, extra}, config->hStream, std::ranges::any_of(attributes, allowsOverlap));
  if (cusan.result() != CUDA_SUCCESS) return;
  constexpr int kLaunchCompletionEvent = 12;
  for (const CUlaunchAttribute& attribute : attributes) {
    // Both kinds of value begin with the event.
    if (attribute.id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT && attribute.id != kLaunchCompletionEvent) continue;
    cusan->recordEvent(attribute.value.programmaticEvent.event, cusan.stream(config->hStream));
  }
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
