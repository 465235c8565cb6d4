// A Blelloch scan lacks the barrier between the levels of its down-sweep.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void scan(const int* in, int* out) {
  __shared__ int tree[256];
  const int t = localId();
  tree[t] = in[t];
  for (int span = 1; span < 256; span *= 2) {
    __syncthreads();
    if ((t + 1) % (2 * span) == 0) tree[t] += tree[t - span];
  }
  if (t == 255) tree[t] = 0;
  __syncthreads();
  for (int span = 128; span > 0; span /= 2) {
    if ((t + 1) % (2 * span) == 0) {
      const int left = tree[t - span];  // RACE
      tree[t - span] = tree[t];         // RACE
      tree[t] += left;                  // RACE
    }
    if (kFixed) __syncthreads();
  }
  __syncthreads();
  out[t] = tree[t];
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(scan)<<<1, 256>>>(counting(256), out);
  return finishWith(element(out, 255), 255LL * 127);
}
