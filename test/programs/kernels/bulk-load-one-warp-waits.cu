// Only the warp that started a bulk copy waits for it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void mirror(const int* in, int* out) {
  __shared__ __align__(16) int tile[128];
  __shared__ Barrier landed;
  if (localId() == 0) landed.init(1);
  __syncthreads();
  if (localId() == 0) bulkLoad(tile, in, sizeof(tile), landed);  // RACE
  if (kFixed || warpId() == 0) landed.wait(0);
  out[localId()] = tile[127 - localId()];  // RACE
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(mirror)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 0), 127);
}
