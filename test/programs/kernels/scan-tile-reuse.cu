// A loop over tiles refills shared memory while other warps still read it.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void lastOfTiles(const int* in, int* out) {
  __shared__ int tile[64];
  int carried = 0;
  for (int start = 0; start < 256; start += 64) {
    tile[localId()] = in[start + localId()];  // RACE
    __syncthreads();
    carried += tile[63 - localId()];  // RACE
    if (kFixed) __syncthreads();
  }
  out[localId()] = carried;
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(lastOfTiles)<<<1, 64>>>(counting(256), out);
  return finishWith(element(out, 0), 63 + 127 + 191 + 255);
}
