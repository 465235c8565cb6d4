// Devices, streams and events. A query counts as a wait only when it succeeds.
#include "runtime/cuda/wrap.h"

using cusan::Context;
using cusan::LaneKind;
using cusan::Streams;

namespace {

void createStream(const Context& cusan, cudaStream_t stream, unsigned flags) {
  const bool nonBlocking = (flags & cudaStreamNonBlocking) != 0;
  cusan->streams().create(cusan.stream(stream), nonBlocking ? LaneKind::NonBlocking : LaneKind::Blocking);
}

cusan::External externalIn(unsigned flags) {
  static_assert(cudaEventRecordExternal == cudaEventWaitExternal);  // NOLINT(misc-redundant-expression)
  return (flags & cudaEventRecordExternal) != 0 ? cusan::External::Yes : cusan::External::No;
}

/// There is a time between two events only once both have happened.
void timeEvents(const Context& cusan, cudaEvent_t start, cudaEvent_t end) {
  cusan->hostWaitsForEvent(start);
  cusan->hostWaitsForEvent(end);
}

void resetDevice(const Context& cusan) {
  cusan->hostWaitsForDevice(Streams::currentDevice());
  cusan->releaseAll();
}

}  // namespace

// clang-format off
// Only its failure matters: a test that finds no GPU often skips its work and exits 0.
CUSAN_WRAP(cudaGetDeviceCount, (int* count), (count), (void)0)
CUSAN_WRAP(cudaSetDevice, (int device), (device), Streams::currentDevice() = device)
CUSAN_WRAP(cudaDeviceSynchronize, (), (), cusan->hostWaitsForDevice(Streams::currentDevice()))
CUSAN_WRAP(cudaDeviceReset, (), (), resetDevice(cusan))

CUSAN_WRAP(cudaStreamCreate, (cudaStream_t* stream), (stream), createStream(cusan, *stream, 0))
CUSAN_WRAP(cudaStreamCreateWithFlags, (cudaStream_t* stream, unsigned flags), (stream, flags),
           createStream(cusan, *stream, flags))
CUSAN_WRAP(cudaStreamCreateWithPriority, (cudaStream_t* stream, unsigned flags, int priority),
           (stream, flags, priority), createStream(cusan, *stream, flags))
CUSAN_WRAP_RELEASE(cudaStreamDestroy, (cudaStream_t stream), (stream),
                   cusan->streams().destroy(cusan.stream(stream)))
CUSAN_WRAP_TWINS(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream),
                 cusan->hostWaitsForStream(cusan.stream(stream)))
CUSAN_WRAP_TWINS(cudaStreamQuery, _ptsz, (cudaStream_t stream), (stream),
                 cusan->hostWaitsForStream(cusan.stream(stream)))
CUSAN_WRAP_TWINS(cudaStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
                 (stream, event, flags), cusan->streamWaitsForEvent(cusan.stream(stream), event, externalIn(flags)))

CUSAN_WRAP_TWINS(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream), (event, stream),
                 cusan->recordEvent(event, cusan.stream(stream)))
CUSAN_WRAP_TWINS(cudaEventRecordWithFlags, _ptsz, (cudaEvent_t event, cudaStream_t stream, unsigned flags),
                 (event, stream, flags), cusan->recordEvent(event, cusan.stream(stream), externalIn(flags)))
CUSAN_WRAP(cudaEventSynchronize, (cudaEvent_t event), (event), cusan->hostWaitsForEvent(event))
CUSAN_WRAP(cudaEventQuery, (cudaEvent_t event), (event), cusan->hostWaitsForEvent(event))
#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
#undef cudaEventElapsedTime
CUSAN_WRAP(cudaEventElapsedTime_v2, (float* time, cudaEvent_t start, cudaEvent_t end), (time, start, end),
           timeEvents(cusan, start, end))
#endif
CUSAN_WRAP(cudaEventElapsedTime, (float* time, cudaEvent_t start, cudaEvent_t end), (time, start, end),
           timeEvents(cusan, start, end))
CUSAN_WRAP_RELEASE(cudaEventDestroy, (cudaEvent_t event), (event), cusan->destroyEvent(event))
// clang-format on
