#include "runtime/cuda/operands.h"

#include "runtime/report/counters.h"

namespace cusan {
namespace {

/// A known allocation decides, whatever direction the call names, as it does for the driver.
Operand operandOf(const Context& cusan, const Region& region, cudaMemcpyKind kind, cudaMemcpyKind onHostFor) {
  if (region.size() == 0) return {};
  if (kind != cudaMemcpyDefault) return {region, kind == onHostFor || kind == cudaMemcpyHostToHost};
  const uintptr_t start = region.hull().begin;
  if (cusan->allocations().find(start)) return {region, false};
  const Space space = spaceAt(reinterpret_cast<const void*>(start));
  return {region, space == Space::Pageable || space == Space::Pinned};
}

}  // namespace

Region boxOf(const cudaPitchedPtr& volume, const cudaPos& corner, const cudaExtent& extent) {
  // The side is a CUDA array.
  if (volume.ptr == nullptr) return {};
  const size_t plane = volume.pitch * volume.ysize;
  const char* start = static_cast<const char*>(volume.ptr) + corner.x + (corner.y * volume.pitch) + (corner.z * plane);
  return rowsOf(start, volume.pitch, extent.width, extent.height).repeated(extent.depth, plane);
}

Region partOf(const Context& cusan, const void* symbol, size_t offset, size_t size) {
  const auto variable = cusan->variables().find(symbol);
  if (variable) return Range{variable->range.begin + offset, variable->range.begin + offset + size};
  count(Counter::UnknownPointers);
  return {};
}

Space spaceAt(const void* pointer) {
  cudaPointerAttributes attributes{};
  if (!succeedsQuietly([&] { return cudaPointerGetAttributes(&attributes, pointer); })) return Space::Device;
  if (attributes.type == cudaMemoryTypeUnregistered) return Space::Pageable;
  if (attributes.type == cudaMemoryTypeHost) return Space::Pinned;
  return attributes.type == cudaMemoryTypeManaged ? Space::Managed : Space::Device;
}

Transfer transferOf(const Context& cusan, const Region& to, const Region& from, cudaMemcpyKind kind) {
  return {operandOf(cusan, to, kind, cudaMemcpyDeviceToHost), operandOf(cusan, from, kind, cudaMemcpyHostToDevice)};
}

Transfer transferOf(const Context& cusan, const cudaMemcpy3DParms& copy) {
  // With an array on one side the width is in elements. Taken as bytes, it may be too small but never too large.
  return transferOf(cusan, boxOf(copy.dstPtr, copy.dstPos, copy.extent), boxOf(copy.srcPtr, copy.srcPos, copy.extent),
                    copy.kind);
}

}  // namespace cusan
