// CUDA arrays of integers, and textures and surfaces of them.
#pragma once

#include "driver.h"

constexpr size_t kSide = 16;
constexpr CUDA_ARRAY3D_DESCRIPTOR kSquare{kSide, kSide, 0, CU_AD_FORMAT_SIGNED_INT32, 1, CUDA_ARRAY3D_SURFACE_LDST};

inline CUarray newArray(const CUDA_ARRAY3D_DESCRIPTOR& shape = kSquare) {
  CUarray array = nullptr;
  check(cudaFree(nullptr));
  check(cuArray3DCreate(&array, &shape));
  return array;
}

inline CUDA_RESOURCE_DESC resourceOf(CUarray array) {
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  return resource;
}

inline CUtexObject textureOf(const CUDA_RESOURCE_DESC& resource) {
  const CUDA_TEXTURE_DESC sampling{.flags = CU_TRSF_READ_AS_INTEGER};
  CUtexObject texture = 0;
  check(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  return texture;
}

inline CUsurfObject surfaceOf(CUarray array) {
  const CUDA_RESOURCE_DESC resource = resourceOf(array);
  CUsurfObject surface = 0;
  check(cuSurfObjectCreate(&surface, &resource));
  return surface;
}

/// Fills a square of the array's first plane from new memory.
inline CUDA_MEMCPY3D uploadTo(CUarray array, size_t x = 0, size_t y = 0, size_t side = kSide) {
  return {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
          .srcDevice = addressOf(deviceInts()),
          .srcPitch = side * sizeof(int),
          .srcHeight = side,
          .dstXInBytes = x * sizeof(int),
          .dstY = y,
          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
          .dstArray = array,
          .WidthInBytes = side * sizeof(int),
          .Height = side,
          .Depth = 1};
}
