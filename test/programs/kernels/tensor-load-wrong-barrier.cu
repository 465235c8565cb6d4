// Two tiles come by tensor copy, each with an mbarrier of its own, and both are read after the wait for the first.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "tensors.h"

template <bool kFixed>
__global__ void add(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int left[kTileCells];
  __shared__ __align__(128) int right[kTileCells];
  __shared__ Barrier landed[2];
  if (localId() < 2) landed[localId()].init(1);
  __syncthreads();
  if (localId() == 0) {
    loadTile(left, map, 0, kTile, landed[0]);
    loadTile(right, map, kTile, kTile, landed[1]);  // RACE
  }
  landed[0].wait(0);
  if (kFixed) landed[1].wait(0);
  const int first = left[localId()];
  out[localId()] = right[localId()] - first;  // RACE
  landed[1].wait(0);
}

int main() {
  int* out = filled(kTileCells, 0);
  VARIANT_OF(add)<<<1, kTileCells>>>(tilesOf(counting(kSide * kSide)), out);
  return finishWith(element(out, 200), kTile);
}
