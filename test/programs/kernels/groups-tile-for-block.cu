// A tile of 32 is synchronized where the whole block should be.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cooperative_groups.h>

#include "data.h"

template <bool kFixed>
__global__ void reverse(const int* in, int* out) {
  __shared__ int cells[64];
  const auto block = cooperative_groups::this_thread_block();
  cells[localId()] = in[localId()];  // RACE
  if (kFixed)
    block.sync();
  else
    cooperative_groups::tiled_partition<32>(block).sync();
  out[localId()] = cells[63 - localId()];  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(reverse)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 63);
}
