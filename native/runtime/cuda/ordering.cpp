// Contexts, streams and events. A query counts as a wait only when it succeeds.
#include <sys/prctl.h>

#include "runtime/common/driver.h"
#include "runtime/common/process.h"
#include "runtime/cuda/programmatic_events.h"
#include "runtime/cuda/waits.h"
#include "runtime/kernels/patching.h"
#include "runtime/probes/session.h"
#include "runtime/report/callers.h"

namespace cusan {
namespace {

void initialize(Context& cusan) {
  Patching::instance().start();
  if (cusan.forward()) driverWorks();
}

void createStream(Context& cusan, CUstream stream, unsigned flags, Part part = nullptr) {
  const bool nonBlocking = (flags & CU_STREAM_NON_BLOCKING) != 0;
  cusan->streams().create(cusan.stream(stream), nonBlocking ? LaneKind::NonBlocking : LaneKind::Blocking, part);
}

External externalIn(unsigned flags) {
  static_assert(+CU_EVENT_RECORD_EXTERNAL == +CU_EVENT_WAIT_EXTERNAL);
  return (flags & CU_EVENT_RECORD_EXTERNAL) != 0 ? External::Yes : External::No;
}

void recordEvent(Context& cusan, CUevent event, CUstream stream, External external = External::No) {
  forgetProgrammaticEvent(cusan.call.detector(), event);
  cusan->recordEvent(event, cusan.stream(stream), external);
}

void recordAfterDevice(Context& cusan, CUevent event, int device, Part part = nullptr) {
  forgetProgrammaticEvent(cusan.call.detector(), event);
  cusan->recordEventAfterDevice(event, device, part);
}

void streamWaits(Context& cusan, CUstream stream, CUevent event, External external) {
  cusan->streamWaitsForEvent(cusan.stream(stream), event, external);
  if (external == External::No) awaitIfProgrammatic(cusan.call.detector(), cusan.stream(stream), event);
}

void destroyEvent(Context& cusan, CUevent event) {
  forgetProgrammaticEvent(cusan.call.detector(), event);
  cusan->destroyEvent(event);
  cusan.forward();
}

/// PyTorch's watchdog polls every collective, and its allocators poll the streams that used what was freed. What they
/// happened to find is no part of the program's order.
void sawDone(Context& cusan, const VectorClock& work) {
  enum class Role : uint8_t { Unknown, Program, Watchdog };
  thread_local Role role = Role::Unknown;
  if (role == Role::Unknown) {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    role = std::string_view(name.data()).starts_with("pt_nccl_") ? Role::Watchdog : Role::Program;
  }
  if (role == Role::Watchdog) return cusan->frameworkSees(work);
  if (cusan->isFinished(work)) return cusan->hostWaits(work);
  const Caller caller = callerOfPoll();
  if (caller == Caller::DeviceAllocator) return cusan->frameworkSees(work);
  caller == Caller::PinnedAllocator ? cusan->pinnedPoolSees(work) : endWait(cusan, work);
}

/// There is a time between two events only once both have happened.
void queryEvents(Context& cusan, std::initializer_list<CUevent> events) {
  VectorClock work;
  for (CUevent event : events) work.join(cusan->workBefore(event));
  if (cusan.forward()) sawDone(cusan, work);
}

void queryStream(Context& cusan, CUstream stream) {
  const VectorClock work = cusan->workIn(cusan.stream(stream));
  if (cusan.forward()) endWait(cusan, work);
}

void waitFor(Context& cusan, const VectorClock& work) {
  cusan->willWait(work);
  if (cusan.forward()) endWait(cusan, work);
}

void waitForContext(Context& cusan, CUcontext context) {
  const int device = deviceOf(context);
  waitFor(cusan, cusan->workOn(device));
}

/// Before the call, since the memory's pages may go with it.
void endContext(Context& cusan, int device) {
  if (deviceOf() == device) probes::leaveContext();
  cusan->hostWaitsForDevice(device);
  cusan->releaseAllOn(device);
  cusan.forward();
}

void destroyContext(Context& cusan, CUcontext context) {
  const int device = deviceOf(context);
  if (callDriver(CUSAN_DRIVER(cuCtxPushCurrent_v2), context) == 0) {
    probes::leaveContext();
    callDriver(CUSAN_DRIVER(cuCtxPopCurrent_v2), &context);
  }
  if (cusan.forward()) cusan->hostWaitsForDevice(device);
}

bool satisfies(unsigned flags, uint64_t wanted, uint64_t found, size_t size) {
  const unsigned unusedBits = 64 - (8 * size);
  switch (flags & ~CU_STREAM_WAIT_VALUE_FLUSH) {
    case CU_STREAM_WAIT_VALUE_EQ:
      return found == wanted;
    case CU_STREAM_WAIT_VALUE_AND:
      return (found & wanted) != 0;
    case CU_STREAM_WAIT_VALUE_NOR:
      return ~(found | wanted) << unusedBits != 0;
    default:
      return static_cast<int64_t>((found - wanted) << unusedBits) >= 0;
  }
}

template <typename T>
void waitForValue(Context& cusan, CUstream stream, CUdeviceptr address, T wanted, unsigned flags) {
  const bool rising = (flags & ~CU_STREAM_WAIT_VALUE_FLUSH) == CU_STREAM_WAIT_VALUE_GEQ;
  cusan->waitForValue(cusan.origin, cusan.stream(stream), address, rising,
                      [&](uint64_t found) { return satisfies(flags, wanted, found, sizeof(T)); });
}

template <typename T>
void writeValue(Context& cusan, CUstream stream, CUdeviceptr address, T value) {
  cusan->writeValue(cusan.origin, cusan.stream(stream), {address, address + sizeof(T)}, value);
}

void batchValues(Context& cusan, CUstream stream, unsigned count, const CUstreamBatchMemOpParams* operations) {
  for (const CUstreamBatchMemOpParams& it : std::span(operations, count)) {
    const auto& wait = it.waitValue;
    const auto& write = it.writeValue;
    if (it.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32)
      waitForValue(cusan, stream, wait.address, wait.value, wait.flags);
    if (it.operation == CU_STREAM_MEM_OP_WAIT_VALUE_64)
      waitForValue(cusan, stream, wait.address, wait.value64, wait.flags);
    if (it.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32) writeValue(cusan, stream, write.address, write.value);
    if (it.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64) writeValue(cusan, stream, write.address, write.value64);
  }
}

}  // namespace

// clang-format off
CUSAN_AROUND(PLAIN, cuInit, (), initialize(cusan))
// Only its failure matters: a test that gets no context often skips its work and exits 0.
CUSAN_AFTER(PLAIN, cuDevicePrimaryCtxRetain, (), (void)0)
CUSAN_AROUND(PLAIN, cuDevicePrimaryCtxReset, (CUdevice device), endContext(cusan, device))
CUSAN_AROUND(PLAIN, cuDevicePrimaryCtxReset_v2, (CUdevice device), endContext(cusan, device))
CUSAN_AROUND(PLAIN, cuCtxDestroy_v2, (CUcontext context), destroyContext(cusan, context))
CUSAN_AROUND(PLAIN, cuCtxSynchronize, (), waitForContext(cusan, nullptr))
CUSAN_AROUND(PLAIN, cuCtxSynchronize_v2, (CUcontext context), waitForContext(cusan, context))
CUSAN_AFTER(PLAIN, cuCtxRecordEvent, (CUcontext context, CUevent event),
            recordAfterDevice(cusan, event, deviceOf(context)))
CUSAN_AFTER(PLAIN, cuCtxWaitEvent, (CUcontext context, CUevent event),
            const int device = deviceOf(context); cusan->deviceWaitsForEvent(device, event))
// A stream that cuGreenCtxStreamCreate did not make may be any green context's.
CUSAN_AFTER(PLAIN, cuGreenCtxRecordEvent, (Part part, CUevent event),
            recordAfterDevice(cusan, event, Streams::currentDevice(), part))
CUSAN_AFTER(PLAIN, cuGreenCtxWaitEvent, (Part part, CUevent event),
            cusan->deviceWaitsForEvent(Streams::currentDevice(), event, part))

CUSAN_AFTER(PLAIN, cuStreamCreate, (CUstream* stream, unsigned flags), createStream(cusan, *stream, flags))
CUSAN_AFTER(PLAIN, cuStreamCreateWithPriority, (CUstream* stream, unsigned flags), createStream(cusan, *stream, flags))
CUSAN_AFTER(PLAIN, cuGreenCtxStreamCreate, (CUstream* stream, Part part, unsigned flags),
            createStream(cusan, *stream, flags, part))
// A handle is given back first: by the time the call returns, CUDA may have handed it to another thread.
CUSAN_AROUND(PLAIN, cuStreamDestroy_v2, (CUstream stream), cusan->streams().destroy(cusan.stream(stream)); cusan.forward())
CUSAN_AROUND(PTSZ, cuStreamSynchronize, (CUstream stream), waitFor(cusan, cusan->workIn(cusan.stream(stream))))
CUSAN_AROUND(PTSZ, cuStreamQuery, (CUstream stream), queryStream(cusan, stream))
CUSAN_AFTER(PTSZ, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
            streamWaits(cusan, stream, event, externalIn(flags)))

CUSAN_AFTER(PTSZ, cuEventRecord, (CUevent event, CUstream stream), recordEvent(cusan, event, stream))
CUSAN_AFTER(PTSZ, cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
            recordEvent(cusan, event, stream, externalIn(flags)))
CUSAN_AROUND(PLAIN, cuEventSynchronize, (CUevent event), waitFor(cusan, cusan->workBefore(event)))
CUSAN_AROUND(PLAIN, cuEventQuery, (CUevent event), queryEvents(cusan, {event}))
CUSAN_AROUND(PLAIN, cuEventElapsedTime, (Word, CUevent start, CUevent end), queryEvents(cusan, {start, end}))
CUSAN_AROUND(PLAIN, cuEventElapsedTime_v2, (Word, CUevent start, CUevent end), queryEvents(cusan, {start, end}))
CUSAN_AROUND(PLAIN, cuEventDestroy_v2, (CUevent event), destroyEvent(cusan, event))
CUSAN_AFTER(PLAIN, cuIpcGetEventHandle, (Word, CUevent event), cusan->shareEvent(event))
CUSAN_AFTER(PLAIN, cuIpcOpenEventHandle, (CUevent* event), cusan->shareEvent(*event))

#define CUSAN_VALUES(version)                                                                                        \
  CUSAN_AFTER(PTSZ, cuStreamWaitValue32##version, (CUstream stream, CUdeviceptr at, uint32_t value, unsigned flags), \
              waitForValue(cusan, stream, at, value, flags))                                                         \
  CUSAN_AFTER(PTSZ, cuStreamWaitValue64##version, (CUstream stream, CUdeviceptr at, uint64_t value, unsigned flags), \
              waitForValue(cusan, stream, at, value, flags))                                                         \
  CUSAN_AFTER(PTSZ, cuStreamWriteValue32##version, (CUstream stream, CUdeviceptr at, uint32_t value),                \
              writeValue(cusan, stream, at, value))                                                                  \
  CUSAN_AFTER(PTSZ, cuStreamWriteValue64##version, (CUstream stream, CUdeviceptr at, uint64_t value),                \
              writeValue(cusan, stream, at, value))                                                                  \
  CUSAN_AFTER(PTSZ, cuStreamBatchMemOp##version, (CUstream stream, unsigned count, CUstreamBatchMemOpParams* all),   \
              batchValues(cusan, stream, count, all))
CUSAN_VALUES()
CUSAN_VALUES(_v2)
// clang-format on

}  // namespace cusan
