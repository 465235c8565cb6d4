// Steps go back and forth between two arrays, through a texture and a surface. Another stream resets one of them.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver/arrays.h"

__global__ void step(cudaSurfaceObject_t to, cudaTextureObject_t from) {
  surf2Dwrite(tex2D<int>(from, threadIdx.x, threadIdx.y) + 1, to, threadIdx.x * sizeof(int), threadIdx.y);
}

int main() {
  const CUarray images[] = {newArray(), newArray()};
  const CUtexObject textures[] = {textureOf(resourceOf(images[0])), textureOf(resourceOf(images[1]))};
  const CUsurfObject surfaces[] = {surfaceOf(images[0]), surfaceOf(images[1])};
  const CUDA_MEMCPY3D reset = uploadTo(images[0]);
  cudaStream_t steps = newStream();
  cudaStream_t other = newStream();
  cudaEvent_t stepped = newEvent();
  for (int round = 0; round < 8; ++round) {
    step<<<1, dim3(kSide, kSide), 0, steps>>>(surfaces[1 - round % 2], textures[round % 2]);  // RACE
  }
  check(cudaEventRecord(stepped, steps));
  if (fixed()) check(cudaStreamWaitEvent(other, stepped));
  check(cuMemcpy3DAsync(&reset, other));  // RACE
  return finish();
}
