// Time steps in global memory, within one block, with no barrier between them.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void diffuse(int* a, int* b) {
  const int t = localId();
  for (int step = 0; step < 4; ++step) {
    const int* from = step % 2 == 0 ? a : b;
    int* to = step % 2 == 0 ? b : a;
    to[t] = from[(t + 127) % 128] + from[(t + 1) % 128];  // RACE
    if (kFixed) __syncthreads();
  }
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(diffuse)<<<1, 128>>>(filled(128, 1), out);
  return finishWith(element(out, 5), 8);
}
