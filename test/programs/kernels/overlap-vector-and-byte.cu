// A store of 16 bytes overlaps another block's store of one.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void pack(int4* vectors) {
  if (blockIdx.x == 0)
    vectors[localId()] = make_int4(1, 2, 3, 4);  // RACE
  else
    reinterpret_cast<char*>(vectors + (kFixed ? 32 : 0) + localId())[13] = 7;  // RACE
}

int main() {
  int* words = filled(256, 0);
  VARIANT_OF(pack)<<<2, 32>>>(reinterpret_cast<int4*>(words));
  return finishWith(element(words, 3), 4);
}
