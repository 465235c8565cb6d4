#include "runtime/cuda/operands.h"

#include "runtime/common/driver.h"
#include "runtime/cuda/arrays.h"

namespace cusan {
namespace {

/// One end of a copy in up to three dimensions.
struct Side {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::array<size_t, 3> corner;
  size_t pitch;
  size_t rows = 0;
};

Operand operandOf(Context& cusan, const Side& side, std::array<size_t, 3> extent) {
  if (side.type == CU_MEMORYTYPE_ARRAY) return onDevice(arrayOf(cusan, side.array).volume.box(side.corner, extent));
  const uintptr_t start = side.type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uintptr_t>(side.host) : side.device;
  const Region region = Volume{start, side.pitch, side.rows}.box(side.corner, extent);
  if (side.type == CU_MEMORYTYPE_HOST) return onHost(region);
  return side.type == CU_MEMORYTYPE_DEVICE ? onDevice(region) : anywhere(cusan, region);
}

Transfer volumesOf(Context& cusan, const auto& copy) {
  const Side to{
      copy.dstMemoryType, copy.dstHost,  copy.dstDevice, copy.dstArray, {copy.dstXInBytes, copy.dstY, copy.dstZ},
      copy.dstPitch,      copy.dstHeight};
  const Side from{
      copy.srcMemoryType, copy.srcHost,  copy.srcDevice, copy.srcArray, {copy.srcXInBytes, copy.srcY, copy.srcZ},
      copy.srcPitch,      copy.srcHeight};
  const std::array extent{copy.WidthInBytes, copy.Height, copy.Depth};
  return {operandOf(cusan, to, extent), operandOf(cusan, from, extent)};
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
  const Side to{copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray, {copy.dstXInBytes, copy.dstY},
                copy.dstPitch};
  const Side from{copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray, {copy.srcXInBytes, copy.srcY},
                  copy.srcPitch};
  const std::array<size_t, 3> extent{copy.WidthInBytes, copy.Height, 1};
  return {operandOf(cusan, to, extent), operandOf(cusan, from, extent)};
}

Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D& copy) { return volumesOf(cusan, copy); }
Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D_PEER& copy) { return volumesOf(cusan, copy); }

}  // namespace cusan
