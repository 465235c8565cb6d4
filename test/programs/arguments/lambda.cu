// A lambda reads one captured pointer and writes the other.
// EXPECT: host-race
#include "program.h"

template <typename Body>
__global__ void forEach(int count, Body body) {
  if (static_cast<int>(threadIdx.x) < count) body(threadIdx.x);
}

int main() {
  int* in = pinnedInts();
  int* out = pinnedInts();
  forEach<<<1, kCount>>>(100, [=] __device__(int i) { out[i] = in[i] + 1; });  // RACE
  use(in[99]);
  use(out[fixed() ? 100 : 99]);  // RACE
  return finish();
}
