// Allocations, copies and sets.
#include <optional>

#include "runtime.h"

namespace {

/// Empty for the form of a call that has no stream.
using Async = std::optional<CUstream>;

CUdeviceptr* slot(void** pointer) { return reinterpret_cast<CUdeviceptr*>(pointer); }

/// The driver's description of a copy in two or three dimensions.
template <typename Copy>
Copy describeCopy(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                  cudaMemcpyKind kind) {
  const auto typeOf = [&](cudaMemcpyKind other) {
    if (kind == cudaMemcpyDefault) return CU_MEMORYTYPE_UNIFIED;
    return kind == cudaMemcpyHostToHost || kind == other ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  };
  Copy copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): both types are set next.
  copy.srcMemoryType = typeOf(cudaMemcpyHostToDevice);
  copy.dstMemoryType = typeOf(cudaMemcpyDeviceToHost);
  if (copy.srcMemoryType == CU_MEMORYTYPE_HOST) copy.srcHost = from;
  if (copy.srcMemoryType != CU_MEMORYTYPE_HOST) copy.srcDevice = addressOf(from);
  if (copy.dstMemoryType == CU_MEMORYTYPE_HOST) copy.dstHost = to;
  if (copy.dstMemoryType != CU_MEMORYTYPE_HOST) copy.dstDevice = addressOf(to);
  copy.srcPitch = fromPitch;
  copy.dstPitch = toPitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return copy;
}

CUresult copyRows(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                  cudaMemcpyKind kind, Async stream) {
  const auto copy = describeCopy<CUDA_MEMCPY2D>(to, toPitch, from, fromPitch, width, height, kind);
  return stream ? DRIVER(cuMemcpy2DAsync, 3020)(&copy, *stream) : DRIVER(cuMemcpy2DUnaligned, 3020)(&copy);
}

CUresult copyBox(const cudaMemcpy3DParms& box, Async stream) {
  const CUDA_MEMCPY3D copy = describeBox(box);
  return stream ? DRIVER(cuMemcpy3DAsync, 3020)(&copy, *stream) : DRIVER(cuMemcpy3D, 3020)(&copy);
}

CUresult copy(void* to, const void* from, size_t size, cudaMemcpyKind kind, Async stream) {
  const CUdeviceptr target = addressOf(to);
  const CUdeviceptr source = addressOf(from);
  switch (kind) {
    case cudaMemcpyHostToHost:
      return copyRows(to, size, from, size, size, 1, kind, stream);
    case cudaMemcpyHostToDevice:
      return stream ? DRIVER(cuMemcpyHtoDAsync, 3020)(target, from, size, *stream)
                    : DRIVER(cuMemcpyHtoD, 3020)(target, from, size);
    case cudaMemcpyDeviceToHost:
      return stream ? DRIVER(cuMemcpyDtoHAsync, 3020)(to, source, size, *stream)
                    : DRIVER(cuMemcpyDtoH, 3020)(to, source, size);
    case cudaMemcpyDeviceToDevice:
      return stream ? DRIVER(cuMemcpyDtoDAsync, 3020)(target, source, size, *stream)
                    : DRIVER(cuMemcpyDtoD, 3020)(target, source, size);
    default:
      return stream ? DRIVER(cuMemcpyAsync, 4000)(target, source, size, *stream)
                    : DRIVER(cuMemcpy, 4000)(target, source, size);
  }
}

void* inside(const void* symbol, size_t offset) { return reinterpret_cast<void*>(variableOf(symbol) + offset); }

CUresult setRows(void* start, size_t pitch, int value, size_t width, size_t height, Async stream) {
  return stream ? DRIVER(cuMemsetD2D8Async, 3020)(addressOf(start), pitch, value, width, height, *stream)
                : DRIVER(cuMemsetD2D8, 3020)(addressOf(start), pitch, value, width, height);
}

CUresult setBox(cudaPitchedPtr volume, int value, cudaExtent extent, Async stream) {
  for (size_t plane = 0; plane < extent.depth; ++plane) {
    char* start = static_cast<char*>(volume.ptr) + (plane * volume.pitch * volume.ysize);
    if (const CUresult result = setRows(start, volume.pitch, value, extent.width, extent.height, stream)) return result;
  }
  return CUDA_SUCCESS;
}

CUresult allocateBox(cudaPitchedPtr* volume, cudaExtent extent) {
  *volume = {nullptr, 0, extent.width, extent.height};
  return DRIVER(cuMemAllocPitch, 3020)(slot(&volume->ptr), &volume->pitch, extent.width, extent.height * extent.depth,
                                       4);
}

}  // namespace

CUDA_MEMCPY3D describeBox(const cudaMemcpy3DParms& box) {
  auto copy = describeCopy<CUDA_MEMCPY3D>(box.dstPtr.ptr, box.dstPtr.pitch, box.srcPtr.ptr, box.srcPtr.pitch,
                                          box.extent.width, box.extent.height, box.kind);
  copy.Depth = box.extent.depth;
  copy.srcXInBytes = box.srcPos.x;
  copy.srcY = box.srcPos.y;
  copy.srcZ = box.srcPos.z;
  copy.srcHeight = box.srcPtr.ysize;
  copy.dstXInBytes = box.dstPos.x;
  copy.dstY = box.dstPos.y;
  copy.dstZ = box.dstPos.z;
  copy.dstHeight = box.dstPtr.ysize;
  return copy;
}

#define LIST(...) __VA_ARGS__
/// A call and its asynchronous form.
#define DEFINE_BOTH(name, parameters, function, ...)                         \
  DEFINE_TWINS(name, _ptds, parameters, function(__VA_ARGS__, std::nullopt)) \
  DEFINE_TWINS(name##Async, _ptsz, (LIST parameters, CUstream stream), function(__VA_ARGS__, stream))

// clang-format off
DEFINE(cudaMalloc, (void** start, size_t size), DRIVER(cuMemAlloc, 3020)(slot(start), size))
DEFINE(cudaMallocManaged, (void** start, size_t size, unsigned flags), DRIVER(cuMemAllocManaged, 6000)(slot(start), size, flags))
DEFINE(cudaMallocHost, (void** start, size_t size), DRIVER(cuMemHostAlloc, 2020)(start, size, 0))
DEFINE(cudaHostAlloc, (void** start, size_t size, unsigned flags), DRIVER(cuMemHostAlloc, 2020)(start, size, flags))
DEFINE(cudaHostRegister, (void* start, size_t size, unsigned flags), DRIVER(cuMemHostRegister, 6050)(start, size, flags))
DEFINE(cudaMallocPitch, (void** start, size_t* pitch, size_t width, size_t height),
       DRIVER(cuMemAllocPitch, 3020)(slot(start), pitch, width, height, 4))
DEFINE(cudaMalloc3D, (cudaPitchedPtr* volume, cudaExtent extent), allocateBox(volume, extent))
DEFINE_TWINS(cudaMallocAsync, _ptsz, (void** start, size_t size, CUstream stream),
             DRIVER(cuMemAllocAsync, 11020)(slot(start), size, stream))
DEFINE_TWINS(cudaFreeAsync, _ptsz, (void* start, CUstream stream), DRIVER(cuMemFreeAsync, 11020)(addressOf(start), stream))
DEFINE(cudaHostUnregister, (void* start), DRIVER(cuMemHostUnregister, 4000)(start))
DEFINE(cudaFree, (void* start), DRIVER(cuMemFree, 3020)(addressOf(start)))
DEFINE(cudaFreeHost, (void* start), DRIVER(cuMemFreeHost, 2000)(start))

DEFINE_BOTH(cudaMemcpy, (void* to, const void* from, size_t size, cudaMemcpyKind kind), copy, to, from, size, kind)
DEFINE_BOTH(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind),
            copy, inside(symbol, offset), from, size, kind)
DEFINE_BOTH(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind),
            copy, to, inside(symbol, offset), size, kind)
DEFINE_BOTH(cudaMemcpy2D,
            (void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height, cudaMemcpyKind kind),
            copyRows, to, toPitch, from, fromPitch, width, height, kind)
DEFINE_BOTH(cudaMemcpy3D, (const cudaMemcpy3DParms* box), copyBox, *box)
DEFINE_BOTH(cudaMemset2D, (void* start, size_t pitch, int value, size_t width, size_t height),
            setRows, start, pitch, value, width, height)
DEFINE_BOTH(cudaMemset3D, (cudaPitchedPtr volume, int value, cudaExtent extent), setBox, volume, value, extent)
DEFINE_TWINS(cudaMemset, _ptds, (void* start, int value, size_t size), DRIVER(cuMemsetD8, 3020)(addressOf(start), value, size))
DEFINE_TWINS(cudaMemsetAsync, _ptsz, (void* start, int value, size_t size, CUstream stream),
             DRIVER(cuMemsetD8Async, 3020)(addressOf(start), value, size, stream))
DEFINE(cudaMemcpyPeer, (void* to, int toDevice, const void* from, int fromDevice, size_t size),
       DRIVER(cuMemcpyPeer, 4000)(addressOf(to), primaryContextOf(toDevice), addressOf(from), primaryContextOf(fromDevice), size))
DEFINE(cudaMemcpyPeerAsync, (void* to, int toDevice, const void* from, int fromDevice, size_t size, CUstream stream),
       DRIVER(cuMemcpyPeerAsync, 4000)(addressOf(to), primaryContextOf(toDevice), addressOf(from),
                                       primaryContextOf(fromDevice), size, stream))
DEFINE_TWINS(cudaMemcpyBatchAsync, _ptsz,
             (void* const* to, const void* const* from, const size_t* sizes, size_t count, cudaMemcpyAttributes* attributes,
              size_t* firsts, size_t kinds, CUstream stream),
             DRIVER(cuMemcpyBatchAsync, 13000)((CUdeviceptr*)to, (CUdeviceptr*)from, (size_t*)sizes, count,
                                               (CUmemcpyAttributes*)attributes, firsts, kinds, stream))
DEFINE_TWINS(cudaMemPrefetchAsync, _ptsz, (const void* start, size_t size, cudaMemLocation to, unsigned flags, CUstream stream),
             DRIVER(cuMemPrefetchAsync, 12020)(addressOf(start), size, {static_cast<CUmemLocationType>(to.type), to.id}, flags, stream))
// clang-format on
