#include "runtime/cuda/hook.h"

#include "runtime/common/driver.h"
#include "runtime/common/process.h"
#include "runtime/cuda/captures.h"
#include "runtime/libraries/library_call.h"
#include "runtime/probes/session.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"

namespace cusan {
namespace {

CUresult invoke(void* function, const Arguments& arguments) {
  return static_cast<CUresult>(std::apply([&](auto... words) { return callDriver(function, words...); }, arguments));
}

bool isLaunching() {
  const std::string_view call = callNameOf(*Stacks::here(), "");
  return call.find("Launch") != std::string_view::npos || call.ends_with("GetKernel");
}

/// A program that ignores CUDA's errors exits 0 although its work never ran.
void admitFailure(const char* call, CUresult error) {
  const auto admit = [&](Gap gap, const char* outcome) {
    const char* meaning = nullptr;
    callDriver("cuGetErrorString", error, &meaning);
    writeGap(gap, Words() << callNameOf(*Stacks::here(), call) << " failed ("
                          << (meaning != nullptr ? meaning : "unknown error") << "), so " << outcome);
  };
  switch (error) {
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_SYSTEM_NOT_READY:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_PTX:
      return admit(Gap::NoGpu, "the program's work did not run on a GPU and is unchecked.");
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
      return admit(Gap::ContextLost, "no later work ran or was checked.");
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
      return probes::launchDidNotFit();
    default:
      return;
  }
}

}  // namespace

Context::Context(const Hook& hook, void* real, const Arguments& arguments)
    : origin{hook.name}, arguments(arguments), hook_(hook), real_(real) {}

bool Context::forward() {
  call.unlock();
  result_ = invoke(real_, arguments);
  if (result_ == CUDA_SUCCESS || result_ == CUDA_ERROR_NOT_READY) return result_ == CUDA_SUCCESS;
  // Libraries try which of their kernels this GPU has. That matters only on the way to a launch.
  if (!hook_.always || (result_ != CUDA_ERROR_NOT_FOUND && isLaunching())) admitFailure(origin.call, result_);
  return false;
}

StreamHandle Context::stream(CUstream handle) const {
  return streamHandle(reinterpret_cast<uintptr_t>(handle), hook_.perThreadDefault);
}

void* resolveInDriver(Hook& hook, void*) {
  void* real = std::atomic_ref(hook.real).load(std::memory_order_relaxed);
  if (real != nullptr) return real;
  real = findDriverFunction(hook.symbol);
  std::atomic_ref(hook.real).store(real, std::memory_order_relaxed);
  return real;
}

int deviceOf(CUcontext context) {
  CUdevice device = 0;
  const bool pushed = context != nullptr && callDriver(CUSAN_DRIVER(cuCtxPushCurrent_v2), context) == 0;
  callDriver(CUSAN_DRIVER(cuCtxGetDevice), &device);
  if (pushed) callDriver(CUSAN_DRIVER(cuCtxPopCurrent_v2), &context);
  return device;
}

CUresult dispatch(Hook& hook, const Arguments& arguments) {
  void* real = resolveInDriver(hook, nullptr);
  const bool nested = Call::inProgress();
  if (real == nullptr || (nested && !hook.always) || !active()) return invoke(real, arguments);
  CUresult result = CUDA_SUCCESS;
  {
    Context context(hook, real, arguments);
    if (!hook.always) {
      startProcess();
      if (LibraryCall::current() != nullptr) count(Counter::DriverCalls);
      Streams::currentDevice() = deviceOf();
    }
    hook.rule(context);
    if (!hook.always) nameWhatWasCaptured(context.call);
    result = context.result();
  }
  if (!nested) probes::afterCall();
  return result;
}

}  // namespace cusan
