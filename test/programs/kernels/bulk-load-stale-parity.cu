// The wait for a second bulk copy names the first one's phase, and so returns at once.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void sum(const int* in, int* out) {
  __shared__ __align__(16) int tiles[2][64];
  __shared__ Barrier landed;
  if (localId() == 0) landed.init(1);
  __syncthreads();
  if (localId() == 0) bulkLoad(tiles[0], in, sizeof(tiles[0]), landed);
  landed.wait(0);
  const int first = tiles[0][localId()];
  // Once the second phase has ended, a wait for the even one would never return.
  if (!kFixed) landed.wait(0);
  __syncthreads();
  if (localId() == 0) bulkLoad(tiles[1], in + 64, sizeof(tiles[1]), landed);  // RACE
  if (kFixed) landed.wait(1);
  out[localId()] = first + tiles[1][localId()];  // RACE
  landed.wait(1);
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(sum)<<<1, 64>>>(counting(128), out);
  return finishWith(element(out, 1), 66);
}
