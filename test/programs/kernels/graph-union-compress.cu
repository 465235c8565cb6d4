// Pointer jumping rewrites the parents that other threads follow.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void jump(int* parent, int* next) {
  const int v = globalId();
  (kFixed ? next : parent)[v] = parent[parent[v]];  // RACE
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(jump)<<<2, 64>>>(deviceArray(128, [](int i) { return i == 0 ? 0 : i - 1; }), out);
  return finishWith(element(out, 70), 68);
}
