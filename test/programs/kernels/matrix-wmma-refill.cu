// One warp refills the tile that another may still be loading as a wmma fragment.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <mma.h>

#include "sync.h"

namespace wmma = nvcuda::wmma;

template <bool kFixed>
__global__ void multiply(const float* in, float* out, int steps) {
  __shared__ __align__(32) half tile[256];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> product;
  wmma::fill_fragment(product, 0.0F);
  for (int step = 0; step < steps; ++step) {
    for (int i = localId(); warpId() == 0 && i < 256; i += 32) tile[i] = __float2half(in[step]);  // RACE
    __syncthreads();
    if (warpId() == 1) {
      wmma::load_matrix_sync(left, tile, 16);   // RACE
      wmma::load_matrix_sync(right, tile, 16);  // RACE
      wmma::mma_sync(product, left, right, product);
    }
    if (kFixed) __syncthreads();
  }
  if (warpId() == 1) wmma::store_matrix_sync(out, product, 16, wmma::mem_row_major);
}

int main() {
  float* out = filled<float>(256, 0);
  VARIANT_OF(multiply)<<<1, 64>>>(counting<float>(4), out, 4);
  return finishWith(static_cast<int>(element(out, 17)), 14LL * 16);
}
