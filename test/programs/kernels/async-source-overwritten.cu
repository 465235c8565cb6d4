// An array is updated in place while another warp's copy of it is in flight.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void clear(int* cells, int* out) {
  __shared__ int before[64];
  copyAsync(&before[localId()], &cells[63 - localId()]);  // RACE
  commitCopies();
  if (kFixed) waitForCopies<0>();
  __syncthreads();
  cells[localId()] = -1;  // RACE
  __syncthreads();
  waitForCopies<0>();
  out[localId()] = before[localId()];
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(clear)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 63);
}
