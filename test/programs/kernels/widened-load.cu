// Threads read the positions of others and write their own weights. nvcc loads all four fields to read three.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

struct __align__(16) Body {
  int x, y, z, weight;
};

template <bool kFixed>
__global__ void weigh(Body* bodies) {
  const Body& other = bodies[63 - localId()];
  const int sum = other.x + other.y + (kFixed ? other.z : other.weight);  // RACE
  bodies[localId()].weight = sum;                                         // RACE
}

int main() {
  int* fields = counting(256);
  VARIANT_OF(weigh)<<<1, 64>>>(reinterpret_cast<Body*>(fields));
  return finishWith(element(fields, 3), 3LL * 253);
}
