// CUDA arrays, which hold no data, and the handles of textures, surfaces and tensor maps.
#include <map>
#include <utility>
#include <vector>

#include "driver.h"

struct CUarray_st {
  CUDA_ARRAY3D_DESCRIPTOR shape;
};

struct CUmipmappedArray_st {
  std::vector<CUarray_st> levels;
};

namespace {

/// The next array gets the handle of the last one that was destroyed.
CUarray spare = nullptr;
/// As the real driver's, their handles are small numbers, which each context counts for itself.
auto& textures = *new std::map<CUcontext, CUtexObject>;
auto& surfaces = *new std::map<CUcontext, CUsurfObject>;

CUresult makeArray(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  *array = spare != nullptr ? std::exchange(spare, nullptr) : new CUarray_st{shape};
  return give(&(*array)->shape, shape);
}

CUresult makeMipmap(CUmipmappedArray* mipmap, CUDA_ARRAY3D_DESCRIPTOR shape, unsigned levels) {
  *mipmap = new CUmipmappedArray_st;
  for (unsigned level = 0; level < levels; ++level, shape.Width /= 2, shape.Height /= 2)
    (*mipmap)->levels.push_back({shape});
  return CUDA_SUCCESS;
}

}  // namespace

// clang-format off
DEFINE(cuArray3DCreate_v2, (CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape), makeArray(array, *shape))
DEFINE(cuArray3DGetDescriptor_v2, (CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array), give(shape, array->shape))
DEFINE(cuArrayDestroy, (CUarray array), (drain(), give(&spare, array)))
DEFINE(cuMipmappedArrayCreate, (CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* shape, unsigned levels),
       makeMipmap(mipmap, *shape, levels))
DEFINE(cuMipmappedArrayGetLevel, (CUarray* array, CUmipmappedArray mipmap, unsigned level),
       level < mipmap->levels.size() ? give(array, &mipmap->levels[level]) : CUDA_ERROR_INVALID_VALUE)

DEFINE(cuTexObjectCreate, (CUtexObject* texture, const CUDA_RESOURCE_DESC*, const CUDA_TEXTURE_DESC*, const CUDA_RESOURCE_VIEW_DESC*),
       give(texture, ++textures[currentContext()]))
DEFINE(cuSurfObjectCreate, (CUsurfObject* surface, const CUDA_RESOURCE_DESC*), give(surface, ++surfaces[currentContext()]))
DEFINE(cuTensorMapEncodeTiled,
       (CUtensorMap* map, CUtensorMapDataType, cuuint32_t, void* start, const cuuint64_t*, const cuuint64_t*, const cuuint32_t*,
        const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill),
       give(map, CUtensorMap{{~reinterpret_cast<cuuint64_t>(start)}}))
// clang-format on
