// Consumer warps tell the producer by a named barrier that a stage is free before they have read it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kRounds = 8;
constexpr int kThreads = 96;
constexpr int kFull = 1;
constexpr int kFree = 3;

template <bool kFixed>
__global__ void stream(const int* in, int* out) {
  __shared__ int stages[2][32];
  int sum = 0;
  for (int round = 0; round < kRounds; ++round) {
    const int stage = round % 2;
    if (warpId() == 0) {
      if (round >= 2) barrierSync(kFree + stage, kThreads);
      stages[stage][laneId()] = in[round * 32 + laneId()];  // RACE
      barrierArrive(kFull + stage, kThreads);
    } else {
      const bool isNeededAgain = round + 2 < kRounds;
      barrierSync(kFull + stage, kThreads);
      if (!kFixed && isNeededAgain) barrierArrive(kFree + stage, kThreads);
      sum += stages[stage][31 - laneId()];  // RACE
      if (kFixed && isNeededAgain) barrierArrive(kFree + stage, kThreads);
    }
  }
  out[localId()] = sum;
}

int main() {
  int* out = filled(kThreads, 0);
  VARIANT_OF(stream)<<<1, kThreads>>>(counting(kRounds * 32), out);
  return finishWith(element(out, 63), 28LL * 32);
}
