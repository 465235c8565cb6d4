// A maximum of floats, built from compare-and-swap after a plain first read.
// EXPECT: none
// FLAGS: --cusan-kernels -O0
// ONLY: gpu
#include "data.h"

__global__ void greatest(int* bits) {
  int old = *bits;
  int assumed = 0;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fmaxf(static_cast<float>(globalId()), __int_as_float(assumed))));
  } while (assumed != old);
}

int main() {
  float* out = filled<float>(1, 0);
  greatest<<<4, 64>>>(reinterpret_cast<int*>(out));
  return finishWith(static_cast<int>(element(out, 0)), 255);
}
