// Bins of one byte. Neighbours in one word do not race; two threads on one byte do.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void histogram(const int* in, unsigned char* bins) {
  ++bins[kFixed ? in[globalId()] : in[globalId()] % 64];  // RACE
}

int main() {
  auto* bins = filled<unsigned char>(128, 0);
  VARIANT_OF(histogram)<<<2, 64>>>(counting(128), bins);
  return finishWith(element(bins, 5), 1);
}
