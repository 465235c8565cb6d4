// In a ring with full and empty mbarriers, consumer warps free a stage before they have read it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kStages = 3;
constexpr int kRounds = 12;

template <bool kFixed>
__global__ void stream(const int* in, int* out) {
  __shared__ int stages[kStages][32];
  __shared__ Barrier full[kStages];
  __shared__ Barrier empty[kStages];
  if (localId() < kStages) {
    full[localId()].init(32);
    empty[localId()].init(64);
  }
  __syncthreads();
  int sum = 0;
  for (int round = 0; round < kRounds; ++round) {
    const int stage = round % kStages;
    const int parity = round / kStages % 2;
    if (warpId() == 0) {
      empty[stage].wait(parity ^ 1);
      stages[stage][laneId()] = in[round * 32 + laneId()];  // RACE
      full[stage].arrive();
    } else {
      full[stage].wait(parity);
      if (!kFixed) empty[stage].arrive();
      sum += stages[stage][31 - laneId()];  // RACE
      if (kFixed) empty[stage].arrive();
    }
  }
  out[globalId()] = sum;
}

int main() {
  int* out = filled(4 * 96, 0);
  VARIANT_OF(stream)<<<4, 96>>>(counting(kRounds * 32), out);
  return finishWith(element(out, 63), 66LL * 32);
}
