// Without optimization, a tile of two warps is synchronized where the whole block should be.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O0
// ONLY: gpu
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "data.h"

namespace groups = cooperative_groups;

template <bool kFixed>
__global__ void sumOtherHalf(const int* in, int* out) {
  __shared__ int cells[128];
  const auto block = groups::this_thread_block();
  const auto half = groups::tiled_partition<64>(block);
  cells[localId()] = in[localId()];  // RACE
  kFixed ? block.sync() : half.sync();
  const int other = cells[localId() ^ 64];  // RACE
  out[localId()] = groups::reduce(half, other, groups::plus<int>());
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(sumOtherHalf)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 64), 63 * 64 / 2);
}
