// Copies and sets.
#include "runtime/cuda/operands.h"

using namespace cusan;

namespace {

void queue(const Context& cusan, const Transfer& transfer, cudaStream_t stream, Blocking blocking) {
  cusan->copy(cusan.origin, cusan.stream(stream), transfer.to, transfer.from, blocking);
}

void queue(const Context& cusan, const Region& region, cudaStream_t stream, Blocking blocking) {
  cusan->set(cusan.origin, cusan.stream(stream), region, blocking);
}

Transfer betweenPeers(void* to, const void* from, size_t size) {
  return {{Range::of(to, size), false}, {Range::of(from, size), false}};
}

Transfer betweenPeers(const cudaMemcpy3DPeerParms& copy) {
  return {{boxOf(copy.dstPtr, copy.dstPos, copy.extent), false}, {boxOf(copy.srcPtr, copy.srcPos, copy.extent), false}};
}

/// Without a stream, a peer copy does not hold up the host, but all work on both devices and the current one.
void serialize(const Context& cusan, const Transfer& transfer, int toDevice, int fromDevice) {
  cusan->serialize(cusan.stream(), cusan->copyWork(cusan.origin, transfer.to, transfer.from),
                   std::array{toDevice, fromDevice, Streams::currentDevice()});
}

}  // namespace

// clang-format off
/// Intercepts a call and its `Async` form, which takes a stream too. `what` is a `Transfer`, or the `Region` of a set.
#define CUSAN_WRAP_BOTH_FORMS(name, parameters, arguments, what)                                        \
  CUSAN_WRAP_TWINS(name, _ptds, parameters, arguments, queue(cusan, what, nullptr, Blocking::Yes))      \
  CUSAN_WRAP_TWINS(name##Async, _ptsz, (CUSAN_LIST parameters, cudaStream_t stream),                    \
                   (CUSAN_LIST arguments, stream), queue(cusan, what, stream, Blocking::No))

CUSAN_WRAP_BOTH_FORMS(cudaMemcpy, (void* to, const void* from, size_t size, cudaMemcpyKind kind),
                      (to, from, size, kind), transferOf(cusan, to, from, size, kind))
CUSAN_WRAP_BOTH_FORMS(cudaMemcpy2D,
                      (void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                       cudaMemcpyKind kind),
                      (to, toPitch, from, fromPitch, width, height, kind),
                      transferOf(cusan, rowsOf(to, toPitch, width, height), rowsOf(from, fromPitch, width, height), kind))
CUSAN_WRAP_BOTH_FORMS(cudaMemcpy3D, (const cudaMemcpy3DParms* copy), (copy), transferOf(cusan, *copy))
CUSAN_WRAP_BOTH_FORMS(cudaMemcpyToSymbol,
                      (const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind),
                      (symbol, from, size, offset, kind),
                      transferOf(cusan, partOf(cusan, symbol, offset, size), Range::of(from, size), kind))
CUSAN_WRAP_BOTH_FORMS(cudaMemcpyFromSymbol,
                      (void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind),
                      (to, symbol, size, offset, kind),
                      transferOf(cusan, Range::of(to, size), partOf(cusan, symbol, offset, size), kind))

CUSAN_WRAP_BOTH_FORMS(cudaMemset, (void* start, int value, size_t size), (start, value, size), Range::of(start, size))
CUSAN_WRAP_BOTH_FORMS(cudaMemset2D, (void* start, size_t pitch, int value, size_t width, size_t height),
                      (start, pitch, value, width, height), rowsOf(start, pitch, width, height))
CUSAN_WRAP_BOTH_FORMS(cudaMemset3D, (cudaPitchedPtr volume, int value, cudaExtent extent), (volume, value, extent),
                      boxOf(volume, {}, extent))

CUSAN_WRAP(cudaMemcpyPeer, (void* to, int toDevice, const void* from, int fromDevice, size_t size),
           (to, toDevice, from, fromDevice, size), serialize(cusan, betweenPeers(to, from, size), toDevice, fromDevice))
CUSAN_WRAP(cudaMemcpyPeerAsync,
           (void* to, int toDevice, const void* from, int fromDevice, size_t size, cudaStream_t stream),
           (to, toDevice, from, fromDevice, size, stream),
           queue(cusan, betweenPeers(to, from, size), stream, Blocking::No))
CUSAN_WRAP_TWINS(cudaMemcpy3DPeer, _ptds, (const cudaMemcpy3DPeerParms* copy), (copy),
                 serialize(cusan, betweenPeers(*copy), copy->dstDevice, copy->srcDevice))
CUSAN_WRAP_TWINS(cudaMemcpy3DPeerAsync, _ptsz, (const cudaMemcpy3DPeerParms* copy, cudaStream_t stream), (copy, stream),
                 queue(cusan, betweenPeers(*copy), stream, Blocking::No))
// clang-format on
