// One stream overwrites constants or a texture's memory, as the argument says, while a kernel runs in another.
#include <string_view>

#include "driver/driver.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are not for the device.
__constant__ int weights[kCount];
__constant__ int spare[kCount];
// NOLINTEND(modernize-avoid-c-arrays)

struct Image {
  int width;
  cudaTextureObject_t pixels;
};

__device__ __noinline__ int weightOf(unsigned index) { return weights[index]; }

extern "C" {
__global__ void unwatchedFirst(int* out) { out[threadIdx.x] = weights[0] + weights[1]; }
__global__ void unwatchedAny(int* out, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = weights[threadIdx.x];
}
__global__ void unwatchedEither(int* out, bool first) { out[threadIdx.x] = (first ? weights : spare)[threadIdx.x]; }
__global__ void unwatchedMaybe(int* out, int rounds) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) sum += weights[round];
  out[threadIdx.x] = sum;
}
__global__ void unwatchedCallee(int* out) { out[threadIdx.x] = weightOf(threadIdx.x); }
__global__ void unwatchedTexture(int* out, Image image) {
  out[threadIdx.x] = tex1Dfetch<int>(image.pixels, static_cast<int>(threadIdx.x));
}
}

static Image imageOf(int* pixels) {
  CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {addressOf(pixels), CU_AD_FORMAT_SIGNED_INT32, 1, kBytes};
  const CUDA_TEXTURE_DESC sampling{.flags = CU_TRSF_READ_AS_INTEGER};
  CUtexObject texture = 0;
  check(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  return {kCount, texture};
}

int main(int, char** argv) {
  const std::string_view kernel = argv[1];
  const std::string_view target = argv[2];
  int* out = deviceInts();
  int* pixels = deviceInts();
  int* others = deviceInts();
  const Image image = imageOf(pixels);
  imageOf(others);
  cudaStream_t reader = newStream();
  if (kernel == "first") unwatchedFirst<<<1, kCount, 0, reader>>>(out);
  if (kernel == "any") unwatchedAny<<<1, kCount, 0, reader>>>(out, kCount);
  if (kernel == "either") unwatchedEither<<<1, kCount, 0, reader>>>(out, false);
  if (kernel == "maybe") unwatchedMaybe<<<1, kCount, 0, reader>>>(out, 0);
  if (kernel == "callee") unwatchedCallee<<<1, kCount, 0, reader>>>(out);
  if (kernel == "texture") unwatchedTexture<<<1, kCount, 0, reader>>>(out, image);

  cudaStream_t writer = fixed() ? reader : newStream();
  const auto upload = [&](const auto& variable, size_t offset) {
    check(cudaMemcpyToSymbolAsync(variable, pinnedInts(), kBytes - offset, offset, cudaMemcpyHostToDevice, writer));
  };
  if (target == "weights") upload(weights, 0);
  if (target == "tail") upload(weights, 2 * sizeof(int));
  if (target == "spare") upload(spare, 0);
  if (target == "pixels" || target == "others")
    check(cudaMemsetAsync(target == "pixels" ? pixels : others, 0, kBytes, writer));
  return finish();
}
