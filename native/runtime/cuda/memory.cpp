// Allocating and freeing.
#include "runtime/cuda/operands.h"

using cusan::Context;
using cusan::Range;
using cusan::Space;

namespace {

/// Whether the free that this thread is in waits for the device.
thread_local bool freeWaits = false;

void allocate(const Context& cusan, const void* start, size_t size, Space space) {
  cusan->allocate(cusan.origin, Range::of(start, size), space);
}

void allocateInOrder(const Context& cusan, const void* start, size_t size, Space space, cudaStream_t stream) {
  cusan->enqueue(cusan.stream(stream), cusan->allocationWork(cusan.origin, Range::of(start, size), space));
}

/// A pool may hold host memory. CUDA does not know a graph's allocation before the graph runs.
Space spaceInPool(const void* start) {
  const Space space = cusan::spaceAt(start);
  return space == Space::Pageable ? Space::Device : space;
}

}  // namespace

// clang-format off
CUSAN_WRAP(cudaMalloc, (void** start, size_t size), (start, size), allocate(cusan, *start, size, Space::Device))
CUSAN_WRAP(cudaMallocPitch, (void** start, size_t* pitch, size_t width, size_t height), (start, pitch, width, height),
           allocate(cusan, *start, *pitch * height, Space::Device))
CUSAN_WRAP(cudaMalloc3D, (cudaPitchedPtr* volume, cudaExtent extent), (volume, extent),
           allocate(cusan, volume->ptr, volume->pitch * extent.height * extent.depth, Space::Device))
CUSAN_WRAP(cudaMallocManaged, (void** start, size_t size, unsigned flags), (start, size, flags),
           allocate(cusan, *start, size, Space::Managed))
CUSAN_WRAP(cudaMallocHost, (void** start, size_t size), (start, size), allocate(cusan, *start, size, Space::Pinned))
CUSAN_WRAP(cudaHostAlloc, (void** start, size_t size, unsigned flags), (start, size, flags),
           allocate(cusan, *start, size, Space::Pinned))
CUSAN_WRAP(cudaHostRegister, (void* start, size_t size, unsigned flags), (start, size, flags),
           allocate(cusan, start, size, Space::Pinned))

// Host functions may still run while the call waits, so the wait is repeated once it is over.
#define CUSAN_WRAP_FREE(name)                                                                    \
  CUSAN_WRAP_RELEASE(name, (void* start), (start), freeWaits = cusan->free(cusan.origin, start), \
                     if (freeWaits) cusan->hostWaitsForDevice(cusan::Streams::currentDevice()))

CUSAN_WRAP_FREE(cudaFree)
CUSAN_WRAP_FREE(cudaFreeHost)
CUSAN_WRAP_FREE(cudaHostUnregister)

CUSAN_WRAP_TWINS(cudaMallocAsync, _ptsz, (void** start, size_t size, cudaStream_t stream), (start, size, stream),
                 allocateInOrder(cusan, *start, size, Space::Device, stream))
CUSAN_WRAP_TWINS(cudaMallocFromPoolAsync, _ptsz, (void** start, size_t size, cudaMemPool_t pool, cudaStream_t stream),
                 (start, size, pool, stream), allocateInOrder(cusan, *start, size, spaceInPool(*start), stream))
CUSAN_WRAP_TWINS(cudaFreeAsync, _ptsz, (void* start, cudaStream_t stream), (start, stream),
                 cusan->releaseInOrder(cusan.origin, cusan.stream(stream), start))
CUSAN_WRAP_TWINS(cudaStreamAttachMemAsync, _ptsz, (cudaStream_t stream, void* start, size_t size, unsigned flags),
                 (stream, start, size, flags), cusan->enqueueUnchecked(cusan.stream(stream)))

// A prefetch changes no data, but a wait for its stream also waits for what it waits for.
#if CUDART_VERSION >= 13000
CUSAN_WRAP_TWINS(cudaMemPrefetchAsync, _ptsz,
                 (const void* start, size_t size, cudaMemLocation to, unsigned flags, cudaStream_t stream),
                 (start, size, to, flags, stream), cusan->enqueueUnchecked(cusan.stream(stream)))
#else
CUSAN_WRAP_TWINS(cudaMemPrefetchAsync, _ptsz, (const void* start, size_t size, int to, cudaStream_t stream),
                 (start, size, to, stream), cusan->enqueueUnchecked(cusan.stream(stream)))
#endif
// clang-format on
