// A producer warp refills a stage by bulk copy as soon as the consumers have seen it full.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

constexpr int kStages = 2;

template <bool kFixed>
__global__ void sum(const int* in, int* out, int tiles) {
  __shared__ __align__(16) int stages[kStages][64];
  __shared__ Barrier full[kStages];
  __shared__ Barrier empty[kStages];
  if (localId() < kStages) {
    full[localId()].init(1);
    empty[localId()].init(64);
  }
  __syncthreads();
  int total = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    const int stage = tile % kStages;
    const int parity = tile / kStages % 2;
    const int first = tile * 64;
    if (localId() == 64) {
      empty[stage].wait(parity ^ 1);
      bulkLoad(stages[stage], &in[first], sizeof(stages[0]), full[stage]);  // RACE
    } else if (localId() < 64) {
      full[stage].wait(parity);
      if (!kFixed) empty[stage].arrive();
      total += stages[stage][63 - localId()];  // RACE
      if (kFixed) empty[stage].arrive();
    }
  }
  out[globalId()] = total;
}

int main() {
  int* out = filled(4 * 96, 0);
  VARIANT_OF(sum)<<<4, 96>>>(counting(8 * 64), out, 8);
  return finishWith(element(out, 63), 28LL * 64);
}
