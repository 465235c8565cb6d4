// Two streams fill tiles of one CUDA array, side by side. The second starts a column early.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver/arrays.h"

int main() {
  CUarray image = newArray();
  const CUDA_MEMCPY3D left = uploadTo(image, 0, 4, 8);
  const CUDA_MEMCPY3D right = uploadTo(image, fixed() ? 8 : 7, 4, 8);
  check(cuMemcpy3DAsync(&left, newStream()));   // RACE
  check(cuMemcpy3DAsync(&right, newStream()));  // RACE
  return finish();
}
