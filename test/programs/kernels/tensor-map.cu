// A tile is loaded by the tensor memory accelerator, through a __grid_constant__ map, and read back mirrored.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda.h>

#include "data.h"

constexpr int kTile = 64;

__device__ void load(int* tile, const CUtensorMap& map) {
#if __CUDA_ARCH__ >= 900
  __shared__ uint64_t arrived;
  const auto barrier = static_cast<uint32_t>(__cvta_generic_to_shared(&arrived));
  const auto target = static_cast<uint32_t>(__cvta_generic_to_shared(tile));
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(4 * kTile) : "memory");
  asm volatile(
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2}], [%3];" ::"r"(
          target),
      "l"(&map), "r"(0), "r"(barrier)
      : "memory");
  for (int done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
  }
#else
  tile[kTile - 1] = kTile - 1;
#endif
}

template <bool kFixed>
__global__ void mirror(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int tile[kTile];
  if (localId() == 0) load(tile, map);
  __syncthreads();
  out[kFixed ? localId() : localId() % 32] = tile[kTile - 1 - localId()];  // RACE
}

int main() {
  void* encode = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault, nullptr));
  const cuuint64_t size = kTile;
  const cuuint64_t stride = 0;
  const cuuint32_t box = kTile;
  const cuuint32_t step = 1;
  CUtensorMap map{};
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, counting(kTile), &size, &stride, &box, &step,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  int* out = filled(kTile, 0);
  VARIANT_OF(mirror)<<<1, kTile>>>(map, out);
  return finishWith(element(out, 0), kTile - 1);
}
