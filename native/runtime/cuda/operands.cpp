#include "runtime/cuda/operands.h"

#include "runtime/common/driver.h"

namespace cusan {
namespace {

/// `region` starts at zero.
Operand sideOf(Context& cusan, CUmemorytype type, const void* host, CUdeviceptr device, const Region& region) {
  if (type == CU_MEMORYTYPE_ARRAY) return {};
  if (type == CU_MEMORYTYPE_HOST) return onHost(region.shifted(reinterpret_cast<uintptr_t>(host)));
  return type == CU_MEMORYTYPE_DEVICE ? onDevice(region.shifted(device)) : anywhere(cusan, region.shifted(device));
}

Transfer volumesOf(Context& cusan, const auto& copy) {
  const auto box = [&](size_t x, size_t y, size_t z, size_t pitch, size_t height) {
    return rowsOf(x + ((y + (z * height)) * pitch), pitch, copy.WidthInBytes, copy.Height)
        .repeated(copy.Depth, pitch * height);
  };
  return {sideOf(cusan, copy.dstMemoryType, copy.dstHost, copy.dstDevice,
                 box(copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight)),
          sideOf(cusan, copy.srcMemoryType, copy.srcHost, copy.srcDevice,
                 box(copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight))};
}

}  // namespace

Space spaceAt(uintptr_t address) {
  unsigned type = 0;
  unsigned managed = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> values{&type, &managed};
  callDriver(CUSAN_DRIVER(cuPointerGetAttributes), 2U, attributes.data(), values.data(), address);
  if (managed != 0) return Space::Managed;
  if (type == 0) return Space::Pageable;
  return type == CU_MEMORYTYPE_HOST ? Space::Pinned : Space::Device;
}

Operand anywhere(Context& cusan, const Region& region) {
  const uintptr_t start = region.hull().begin;
  if (region.size() == 0 || cusan->allocations().findWhole(start) != nullptr) return {region, false};
  cusan.call.unlock();
  const Space space = spaceAt(start);
  return {region, space == Space::Pageable || space == Space::Pinned};
}

Transfer transferOf(Context& cusan, const CUDA_MEMCPY2D& copy) {
  const auto rows = [&](size_t x, size_t y, size_t pitch) {
    return rowsOf(x + (y * pitch), pitch, copy.WidthInBytes, copy.Height);
  };
  return {
      sideOf(cusan, copy.dstMemoryType, copy.dstHost, copy.dstDevice, rows(copy.dstXInBytes, copy.dstY, copy.dstPitch)),
      sideOf(cusan, copy.srcMemoryType, copy.srcHost, copy.srcDevice,
             rows(copy.srcXInBytes, copy.srcY, copy.srcPitch))};
}

Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D& copy) { return volumesOf(cusan, copy); }
Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D_PEER& copy) { return volumesOf(cusan, copy); }

}  // namespace cusan
