// A program that ignores CUDA's errors exits 0 although its work never ran.
#include "runtime/cuda/wrap.h"
#include "runtime/report/gaps.h"
#include "runtime/report/text.h"

namespace cusan {

void callFailed(const char* call, cudaError_t error) {
  const auto admit = [&](Gap gap, const char* outcome) {
    writeGap(gap, Words() << call << " failed (" << cudaGetErrorString(error) << "), so " << outcome);
  };
  switch (error) {
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorSystemNotReady:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorInitializationError:
    case cudaErrorDevicesUnavailable:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidPtx:
      return admit(Gap::NoGpu, "the program's work did not run on a GPU and is unchecked.");
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
    case cudaErrorAssert:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorECCUncorrectable:
      return admit(Gap::ContextLost, "no later work ran or was checked.");
    default:
      return;
  }
}

}  // namespace cusan
