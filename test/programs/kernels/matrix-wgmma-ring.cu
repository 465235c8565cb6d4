// One thread frees a stage for its whole warpgroup, as CUTLASS's pipelines do, but before the wait for the wgmma.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2 --no-offload-arch=all --offload-arch=sm_90a
// ONLY: gpu
#include "matrices.h"

constexpr int kStages = 2;
constexpr unsigned kTwoOnes = 0x3c003c00;

template <bool kFixed>
__global__ void multiply(const unsigned* in, float4* out, int tiles) {
  __shared__ __align__(128) unsigned stages[kStages][512 + 64];
  __shared__ Barrier full[kStages];
  __shared__ Barrier empty[kStages];
  if (localId() < kStages) {
    full[localId()].init(1);
    empty[localId()].init(1);
  }
  __syncthreads();
  if (localId() >= 128) {
    for (int tile = 0; localId() == 128 && tile < tiles; ++tile) {
      empty[tile % kStages].wait(tile / kStages % 2 ^ 1);
      bulkLoad(stages[tile % kStages], in, sizeof(stages[0]), full[tile % kStages]);  // RACE
    }
    return;
  }
  float4 sum = {};
  for (int tile = 0; tile < tiles; ++tile) {
    const int stage = tile % kStages;
    full[stage].wait(tile / kStages % 2);
    // No warp may fall a whole phase behind the one that frees the stages.
    barrierSync(1, 128);
    startProduct(sum, stages[stage], &stages[stage][512]);  // RACE
    if (!kFixed && localId() == 40) empty[stage].arrive();
    waitForProduct(sum);
    if (kFixed && localId() == 40) empty[stage].arrive();
  }
  out[localId()] = sum;
}

int main() {
  float* out = filled<float>(512, 0);
  VARIANT_OF(multiply)<<<1, 160>>>(filled<unsigned>(512 + 64, kTwoOnes), reinterpret_cast<float4*>(out), 6);
  return finishWith(static_cast<int>(element(out, 300)), 6LL * 16);
}
