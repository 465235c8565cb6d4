// An array is updated in place while another warp's copy of it is in flight.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "copies.h"

template <bool kFixed>
__global__ void addMirror(int* cells, int* out) {
  __shared__ int before[64];
  copyAsync(&before[localId()], &cells[63 - localId()]);  // RACE
  if (kFixed) waitForAllCopies();
  __syncthreads();
  cells[localId()] = -1;  // RACE
  waitForAllCopies();
  out[localId()] = before[localId()];
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(addMirror)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 63);
}
