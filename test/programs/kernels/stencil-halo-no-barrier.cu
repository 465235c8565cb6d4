// A tile's cells and halo are read before all are loaded.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void smooth(const int* in, int* out) {
  __shared__ int tile[130];
  const int t = localId();
  for (int i = t; i < 130; i += 128) tile[i] = in[blockIdx.x * 128 + i];  // RACE
  if (kFixed) __syncthreads();
  out[globalId()] = tile[t] + tile[t + 1] + tile[t + 2];  // RACE
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(smooth)<<<2, 128>>>(counting(258), out);
  return finishWith(element(out, 31), 96);
}
