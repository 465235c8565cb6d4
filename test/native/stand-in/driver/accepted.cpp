// Calls that need only succeed. In a namespace, they can go without the parameters that CUDA's header gives them.
#include "driver.h"

#define ACCEPT(name)                       \
  namespace accepted {                     \
  CUresult name() asm(#name);              \
  CUresult name() { return CUDA_SUCCESS; } \
  }                                        \
  static const Entry name##Entry(#name, reinterpret_cast<void*>(accepted::name));
#define ACCEPT_TWINS(name, suffix) ACCEPT(name) ACCEPT(name##suffix)

ACCEPT(cuThreadExchangeStreamCaptureMode)
ACCEPT(cuEventDestroy_v2)
ACCEPT(cuLibraryUnload)
ACCEPT(cuMemSetAccess)
ACCEPT(cuGraphAddDependencies_v2)
ACCEPT(cuGraphDestroy)
ACCEPT(cuGraphDestroyNode)
ACCEPT(cuGraphExecDestroy)
ACCEPT(cuMemcpyWithAttributesAsync)
ACCEPT_TWINS(cuMemcpy2DUnaligned_v2, _ptds)
ACCEPT_TWINS(cuMemcpy2DAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemcpy3D_v2, _ptds)
ACCEPT_TWINS(cuMemcpy3DAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemcpy3DBatchAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemcpyHtoAAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemcpyPeer, _ptds)
ACCEPT_TWINS(cuMemcpyPeerAsync, _ptsz)
ACCEPT_TWINS(cuMemcpyBatchAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemDiscardBatchAsync, _ptsz)
ACCEPT_TWINS(cuMemPrefetchAsync_v2, _ptsz)
ACCEPT_TWINS(cuMemsetD32Async, _ptsz)
ACCEPT_TWINS(cuMemsetD2D8_v2, _ptds)
ACCEPT_TWINS(cuMemsetD2D8Async, _ptsz)
ACCEPT_TWINS(cuStreamWriteValue32_v2, _ptsz)
ACCEPT_TWINS(cuStreamWaitValue32_v2, _ptsz)
