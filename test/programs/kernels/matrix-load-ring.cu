// One lane frees a stage for its warp. That is sound after the warp's ldmatrix, and here it comes before.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "matrices.h"

constexpr int kStages = 2;

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ __align__(16) int stages[kStages][8][4];
  __shared__ Barrier full[kStages];
  __shared__ Barrier empty[kStages];
  if (localId() < kStages) {
    full[localId()].init(1);
    empty[localId()].init(2);
  }
  __syncthreads();
  int total = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    const int stage = tile % kStages;
    const int parity = tile / kStages % 2;
    const int first = tile * 32;
    if (localId() == 64) {
      empty[stage].wait(parity ^ 1);
      bulkLoad(stages[stage], &in[first], sizeof(stages[0]), full[stage]);  // RACE
    } else if (localId() < 64) {
      full[stage].wait(parity);
      __syncwarp();
      if (!kFixed && laneId() == 0) empty[stage].arrive();
      total += loadMatrix(stages[stage][laneId() % 8]);  // RACE
      if (kFixed && laneId() == 0) empty[stage].arrive();
    }
  }
  out[localId()] = total;
}

int main() {
  int* out = filled(96, 0);
  VARIANT_OF(sum)<<<1, 96>>>(counting(8 * 32), out, 8);
  return finishWith(element(out, 0), 28LL * 32);
}
