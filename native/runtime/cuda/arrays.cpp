// CUDA arrays, and the textures and surfaces through which kernels use them.
#include "runtime/cuda/arrays.h"

#include "runtime/common/driver.h"
#include "runtime/cuda/waits.h"
#include "runtime/kernels/unwatched.h"
#include "runtime/patched/image_uses.h"

namespace cusan {
namespace {

/// What suffices for any format: the bytes of an element, and the planes of a video frame.
constexpr size_t kLargestElement = 16;
constexpr size_t kMostPlanes = 3;

/// The detector's lock guards it. Never destroyed: programs call CUDA from static destructors.
struct Arrays {
  std::map<CUarray, Array> byHandle;
  /// No range is given out twice.
  uintptr_t next = kFirstArray;

  static Arrays& of(Context& cusan) {
    cusan.call.detector();
    static auto* arrays = new Arrays;
    return *arrays;
  }
};

/// 0 if the format has no such size.
size_t sizeOfElement(CUarray_format format, unsigned channels) {
  // The normalized formats come in threes, of bytes and of shorts in turn.
  const unsigned normalized = format - CU_AD_FORMAT_UNORM_INT8X1;
  if (normalized < 12) return size_t{1} << ((normalized % 3) + (normalized / 3 % 2));
  const auto isIn = [&](std::initializer_list<CUarray_format> all) { return std::ranges::count(all, format) != 0; };
  if (isIn({CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8})) return channels;
  if (isIn({CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_HALF})) return size_t{2} * channels;
  return isIn({CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_FLOAT}) ? size_t{4} * channels : 0;
}

std::vector<CUarray> levelsOf(Context& cusan, CUmipmappedArray mipmap) {
  cusan.call.unlock();
  std::vector<CUarray> levels;
  for (CUarray level = nullptr;
       callDriver(CUSAN_DRIVER(cuMipmappedArrayGetLevel), &level, mipmap, static_cast<unsigned>(levels.size())) == 0;) {
    levels.push_back(level);
  }
  return levels;
}

/// As it would lie from address 0.
Array shapeOf(Context& cusan, CUarray handle) {
  CUDA_ARRAY3D_DESCRIPTOR given{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills it.
  cusan.call.unlock();
  if (callDriver(CUSAN_DRIVER(cuArray3DGetDescriptor_v2), &given, handle) != 0) return {};
  const size_t element = sizeOfElement(given.Format, given.NumChannels);
  const size_t pitch = given.Width * (element != 0 ? element : kLargestElement);
  const size_t rows = std::max<size_t>(given.Height, 1) * (element != 0 ? 1 : kMostPlanes);
  return {{0, pitch, rows}, element, bytesAt(0, pitch * rows * std::max<size_t>(given.Depth, 1))};
}

/// Its handle may have been another's, which went with its context.
void madeArrays(Context& cusan, const std::vector<CUarray>& handles) {
  for (CUarray handle : handles) {
    Arrays::of(cusan).byHandle.erase(handle);
    arrayOf(cusan, handle);
  }
}

/// A frame's planes follow each other in it.
void foundPlane(Context& cusan, CUarray handle, CUarray whole, unsigned index) {
  const Volume frame = arrayOf(cusan, whole).volume;
  Array plane = shapeOf(cusan, handle);
  plane.region = frame.box({0, index * (frame.rows / kMostPlanes), 0}, {plane.volume.pitch, plane.volume.rows, 1});
  plane.volume = {plane.region.hull().begin, frame.pitch, plane.volume.rows};
  Arrays::of(cusan).byHandle[handle] = plane;
}

/// A graphics API may give a handle to another array, with no call that names the old one.
void mappedArray(Context& cusan, CUarray handle) {
  const Array shape = shapeOf(cusan, handle);
  const Array known = arrayOf(cusan, handle);
  if (known.volume.pitch != shape.volume.pitch || known.region.size() != shape.region.size())
    madeArrays(cusan, {handle});
}

/// Waits as cudaFree does.
void destroyArrays(Context& cusan, const std::vector<CUarray>& handles) {
  VectorClock work;
  for (CUarray handle : handles) {
    if (const auto gone = Arrays::of(cusan).byHandle.extract(handle))
      work = cusan->free(cusan.origin, gone.mapped().volume.start);
  }
  if (cusan.forward()) endWait(cusan, work);
}

std::vector<Region> regionsOf(Context& cusan, const CUDA_RESOURCE_DESC& resource, const CUDA_RESOURCE_VIEW_DESC* view) {
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) return {arrayOf(cusan, resource.res.array.hArray).region};
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR)
    return {bytesAt(resource.res.linear.devPtr, resource.res.linear.sizeInBytes)};
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& [start, format, channels, width, height, pitch] = resource.res.pitch2D;
    const size_t element = sizeOfElement(format, channels);
    return {rowsOf(start, pitch, element != 0 ? width * element : pitch, height)};
  }
  std::vector<Region> regions;
  for (unsigned level = 0; CUarray handle : levelsOf(cusan, resource.res.mipmap.hMipmappedArray)) {
    if (view == nullptr || (level >= view->firstMipmapLevel && level <= view->lastMipmapLevel))
      regions.push_back(arrayOf(cusan, handle).region);
    ++level;
  }
  return regions;
}

void madeObject(Context& cusan, UnwatchedUse::Of kind, uint64_t handle, std::vector<Region> regions) {
  cusan.call.unlock();
  patched::readAllVendors();
  cusan.call.detector();
  addObject(kind, handle, std::move(regions));
}

void destroyObject(Context& cusan, UnwatchedUse::Of kind, uint64_t handle) {
  cusan.call.detector();
  removeObject(kind, handle);
  cusan.forward();
}

}  // namespace

Array arrayOf(Context& cusan, CUarray handle) {
  Arrays& arrays = Arrays::of(cusan);
  if (const auto known = arrays.byHandle.find(handle); known != arrays.byHandle.end()) return known->second;
  Array array = shapeOf(cusan, handle);
  if (array.region.size() == 0) return {};
  array.volume.start = Arrays::of(cusan).next;
  array.region = array.region.shifted(array.volume.start);
  // With a byte between them, the accesses to two arrays never run together.
  arrays.next = array.region.hull().end + 1;
  cusan->allocate({.range = array.region.hull(), .device = Streams::currentDevice()});
  return arrays.byHandle.try_emplace(handle, array).first->second;
}

// clang-format off
CUSAN_AFTER(PLAIN, cuArrayCreate_v2, (const CUarray* array), madeArrays(cusan, {*array}))
CUSAN_AFTER(PLAIN, cuArray3DCreate_v2, (const CUarray* array), madeArrays(cusan, {*array}))
CUSAN_AFTER(PLAIN, cuMipmappedArrayCreate, (const CUmipmappedArray* mipmap), madeArrays(cusan, levelsOf(cusan, *mipmap)))
CUSAN_AFTER(PLAIN, cuExternalMemoryGetMappedMipmappedArray, (const CUmipmappedArray* mipmap),
            madeArrays(cusan, levelsOf(cusan, *mipmap)))
CUSAN_AFTER(PLAIN, cuArrayGetPlane, (const CUarray* plane, CUarray frame, unsigned index), foundPlane(cusan, *plane, frame, index))
CUSAN_AFTER(PLAIN, cuGraphicsSubResourceGetMappedArray, (const CUarray* array), mappedArray(cusan, *array))
CUSAN_AFTER(PLAIN, cuGraphicsResourceGetMappedMipmappedArray, (const CUmipmappedArray* mipmap),
            for (CUarray level : levelsOf(cusan, *mipmap)) mappedArray(cusan, level))
CUSAN_AROUND(PLAIN, cuArrayDestroy, (CUarray array), destroyArrays(cusan, {array}))
CUSAN_AROUND(PLAIN, cuMipmappedArrayDestroy, (CUmipmappedArray mipmap), destroyArrays(cusan, levelsOf(cusan, mipmap)))

CUSAN_AFTER(PLAIN, cuTexObjectCreate,
            (const uint64_t* texture, const CUDA_RESOURCE_DESC* resource, Word, const CUDA_RESOURCE_VIEW_DESC* view),
            madeObject(cusan, UnwatchedUse::Of::Texture, *texture, regionsOf(cusan, *resource, view)))
CUSAN_AFTER(PLAIN, cuSurfObjectCreate, (const uint64_t* surface, const CUDA_RESOURCE_DESC* resource),
            madeObject(cusan, UnwatchedUse::Of::Surface, *surface, regionsOf(cusan, *resource, nullptr)))
CUSAN_AROUND(PLAIN, cuTexObjectDestroy, (uint64_t texture), destroyObject(cusan, UnwatchedUse::Of::Texture, texture))
CUSAN_AROUND(PLAIN, cuSurfObjectDestroy, (uint64_t surface), destroyObject(cusan, UnwatchedUse::Of::Surface, surface))
// clang-format on

}  // namespace cusan
