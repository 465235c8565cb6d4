// Tensor copies of square tiles, from and to a square matrix of integers.
#pragma once

#include <cuda.h>

#include "copies.h"

constexpr int kSide = 64;
constexpr int kTile = 16;
constexpr int kTileCells = kTile * kTile;

inline CUtensorMap tilesOf(int* matrix) {
  void* encode = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault, nullptr));
  const cuuint64_t sizes[] = {kSide, kSide};
  const cuuint64_t pitch = kSide * sizeof(int);
  const cuuint32_t box[] = {kTile, kTile};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  const CUresult result = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, sizes, &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue);
  return map;
}

__device__ inline void loadTile(int* tile, const CUtensorMap& map, int x, int y, Barrier& landed) {
  landed.arriveExpecting(kTileCells * sizeof(int));
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :
               : "r"(sharedAddress(tile)), "l"(&map), "r"(x), "r"(y), "r"(sharedAddress(&landed))
               : "memory");
}

__device__ inline void storeTile(const CUtensorMap& map, int x, int y, const int* tile) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
               :
               : "l"(&map), "r"(x), "r"(y), "r"(sharedAddress(tile))
               : "memory");
  commitStores();
}
