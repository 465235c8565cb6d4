// Two blocks store wmma fragments side by side, with the pitch of one fragment in place of the matrix's.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <mma.h>

#include "sync.h"

namespace wmma = nvcuda::wmma;

__global__ void paint(float* out, unsigned pitch) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> tile;
  wmma::fill_fragment(tile, static_cast<float>(blockId() + 1));
  const int column = blockId() * 16;
  wmma::store_matrix_sync(&out[column], tile, pitch, wmma::mem_row_major);  // RACE
}

int main() {
  float* out = filled<float>(16 * 32, 0);
  paint<<<2, 32>>>(out, fixed() ? 32 : 16);
  return finishWith(static_cast<int>(element(out, 16 * 32 - 1)), 2);
}
