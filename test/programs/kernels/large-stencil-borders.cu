// In a large grid, each block also writes the first cell of the next.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kBlocks = 8192;

template <bool kFixed>
__global__ void smooth(const int* in, int* out) {
  const int cell = static_cast<int>(blockIdx.x) * 127 + localId();
  if (kFixed && localId() == 127) return;
  out[cell] = in[cell] + in[cell + 1] + localId();  // RACE
}

int main() {
  int* out = filled(kBlocks * 128, 0);
  VARIANT_OF(smooth)<<<kBlocks, 128>>>(counting(kBlocks * 128), out);
  return finishWith(element(out, 127), 255);
}
