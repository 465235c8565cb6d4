// The inside of a volume does not meet its faces, even where a flat index is divided into coordinates.
// EXPECT: host-race
#include "program.h"

constexpr int kSide = 6;

__global__ void inside(int* volume, int side) {
  const int inner = side - 2;
  const int i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= inner * inner * inner) return;
  const int x = 1 + (i % inner);
  const int y = 1 + (i / inner % inner);
  const int z = 1 + (i / inner / inner);
  volume[(((z * side) + y) * side) + x] = 1;
}

__global__ void face(int* volume, int side, int y) { volume[(((threadIdx.y * side) + y) * side) + threadIdx.x] = 2; }

int main() {
  int* volume = deviceInts();
  inside<<<3, 32, 0, newStream()>>>(volume, kSide);                                           // RACE
  face<<<1, dim3(kSide, kSide), 0, newStream()>>>(volume, kSide, kSide - (fixed() ? 1 : 2));  // RACE
  return finish();
}
