// Allocating and freeing.
#include <unistd.h>

#include "runtime/cuda/operands.h"
#include "runtime/cuda/waits.h"

namespace cusan {
namespace {

void allocate(Context& cusan, Range range, Space space, bool registered = false) {
  cusan->allocate({.range = range, .space = space, .registered = registered, .device = Streams::currentDevice()});
}

void noteSharing(Context& cusan) {
  cusan->noteOnce("device memory is shared with another process, whose work on it is not held against this one's.");
}

void allocateInOrder(Context& cusan, Range range, Space space, CUstream stream) {
  cusan->enqueue(cusan.stream(stream), cusan->allocationWork(cusan.origin, range, space));
}

/// In whole pages, so that guarding one small buffer does not disturb the next.
void allocatePinned(Context& cusan, const Word* start, size_t size) {
  const auto page = static_cast<size_t>(getpagesize());
  cusan.arguments[1] = std::max(size, (size + page - 1) / page * page);
  if (cusan.forward()) allocate(cusan, bytesAt(*start, size), Space::Pinned);
}

/// A pool may hold host memory. CUDA does not know a graph's allocation before the graph runs.
Space spaceInPool(Word start) {
  const Space space = spaceAt(start);
  return space == Space::Pageable ? Space::Device : space;
}

/// The address is given back first, as CUDA may hand it to another thread before the call returns.
void release(Context& cusan, Word start) {
  const VectorClock work = cusan->free(cusan.origin, start);
  if (cusan.forward()) endWait(cusan, work);
}

}  // namespace

// clang-format off
CUSAN_AFTER(PLAIN, cuMemAlloc_v2, (Word* start, size_t size), allocate(cusan, bytesAt(*start, size), Space::Device))
CUSAN_AFTER(PLAIN, cuMemAllocPitch_v2, (Word* start, size_t* pitch, Word, size_t height),
            allocate(cusan, bytesAt(*start, *pitch * height), Space::Device))
CUSAN_AFTER(PLAIN, cuMemAllocManaged, (Word* start, size_t size), allocate(cusan, bytesAt(*start, size), Space::Managed))
CUSAN_AROUND(PLAIN, cuMemAllocHost_v2, (Word* start, size_t size), allocatePinned(cusan, start, size))
CUSAN_AROUND(PLAIN, cuMemHostAlloc, (Word* start, size_t size), allocatePinned(cusan, start, size))
CUSAN_AFTER(PLAIN, cuMemHostRegister_v2, (Word start, size_t size),
            allocate(cusan, bytesAt(start, size), Space::Pinned, true))
CUSAN_AROUND(PLAIN, cuMemFree_v2, (Word start), release(cusan, start))
CUSAN_AROUND(PLAIN, cuMemFreeHost, (Word start), release(cusan, start))
CUSAN_AROUND(PLAIN, cuMemHostUnregister, (Word start), release(cusan, start))

CUSAN_AFTER(PTSZ, cuMemAllocAsync, (Word* start, size_t size, CUstream stream),
            allocateInOrder(cusan, bytesAt(*start, size), Space::Device, stream))
CUSAN_AFTER(PTSZ, cuMemAllocFromPoolAsync, (Word* start, size_t size, Word, CUstream stream),
            allocateInOrder(cusan, bytesAt(*start, size), spaceInPool(*start), stream))
CUSAN_AROUND(PTSZ, cuMemFreeAsync, (Word start, CUstream stream),
             cusan->releaseInOrder(cusan.origin, cusan.stream(stream), start); cusan.forward())

CUSAN_AFTER(PLAIN, cuIpcGetMemHandle, (), noteSharing(cusan))
CUSAN_AFTER(PLAIN, cuIpcOpenMemHandle_v2, (), noteSharing(cusan))

// Virtual memory. A reservation is one allocation, since one tensor may lie across several mappings.
CUSAN_AFTER(PLAIN, cuMemAddressReserve, (Word* start, size_t size), cusan->allocate({bytesAt(*start, size), Space::Device}))
CUSAN_AROUND(PLAIN, cuMemAddressFree, (Word start), cusan->release(start); cusan.forward())
CUSAN_AROUND(PLAIN, cuMemUnmap, (Word start, size_t size),
             cusan->judge().accesses().forget(bytesAt(start, size)); cusan.forward())
// clang-format on

}  // namespace cusan
