// Each argument names some work, and gets a stream of its own. A digit at its end picks one of two arrays.
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "driver/arrays.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are not for the device.
__constant__ int weights[kCount];
__constant__ int spare[kCount];
// NOLINTEND(modernize-avoid-c-arrays)
__device__ cudaSurfaceObject_t canvas;

struct Image {
  int width;
  cudaTextureObject_t pixels;
};

__device__ __noinline__ int weightOf(unsigned index) { return weights[index]; }
__device__ __noinline__ int pixelOf(int row, Image image) { return tex2D<int>(image.pixels, 1, 1) + image.width + row; }
__device__ int column() { return static_cast<int>(threadIdx.x % kSide * sizeof(int)); }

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
__global__ void unwatchedIndirect(int* out, const int* places) { out[threadIdx.x + places[0]] = weights[0]; }
__global__ void unwatchedTexture(int* out, Image image) {
  out[threadIdx.x] = tex1Dfetch<int>(image.pixels, static_cast<int>(threadIdx.x));
}
__global__ void unwatchedSample(int* out, cudaTextureObject_t image, size_t count) {
  if (threadIdx.x < count) out[threadIdx.x] = tex2D<int>(image, 1, 1);
}
__global__ void unwatchedPassed(int* out, cudaTextureObject_t image) {
  out[threadIdx.x] = pixelOf(out[0], {out[1], image});
}
__global__ void unwatchedChoose(int* out, cudaTextureObject_t one, cudaTextureObject_t other, int rounds) {
#pragma unroll 1
  for (int round = 0; round < rounds; ++round, one = other) out[threadIdx.x] += tex2D<int>(one, 1, 1);
}
__global__ void unwatchedLoaded(int* out, const cudaTextureObject_t* image) {
  out[threadIdx.x] = tex2D<int>(*image, 1, 1);
}
__global__ void unwatchedBlit(int* out, cudaSurfaceObject_t to, cudaSurfaceObject_t from) {
  surf2Dwrite(surf2Dread<int>(from, column(), 0), to, column(), 0);
  out[threadIdx.x] = 0;
}
__global__ void unwatchedPaint(int* out) {
  surf2Dwrite(0, canvas, column(), 0);
  out[threadIdx.x] = 0;
}
__global__ void unwatchedTensor(int* out, const CUtensorMap* map) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];" ::"l"(map), "r"(0));
#endif
  out[threadIdx.x] = 0;
}
/// Its twin reads the first and the last of 20,000 pointers, and waits for a tensor copy.
__global__ void grouped(int*, int* const*) {}
#ifndef __clang__
__global__ void unwatchedLaunch(int* out, cudaGraphExec_t graph) {
  out[threadIdx.x] = cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}
/// Its twin writes through the first argument, which stands for the block.
__global__ void unwatchedHeap(int*, void** block) { *block = malloc(kBytes); }
#endif
}

namespace {

Image imageOf(int* pixels) {
  CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {addressOf(pixels), CU_AD_FORMAT_SIGNED_INT32, 1, kBytes};
  return {kCount, textureOf(resource)};
}

template <typename T>
const T* onDevice(const T& value) {
  T* copy = nullptr;
  check(cudaMalloc(&copy, sizeof value));
  check(cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  return copy;
}

CUtensorMap mapOf(int* cells) {
  const cuuint64_t size = kCount;
  const cuuint32_t step = 4;
  CUtensorMap map{};
  check(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, cells, &size, &size, &step, &step,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

/// The square from (4, 4) to (8, 8), in elements.
void uploadInBatch(CUarray array, cudaStream_t stream) {
  CUDA_MEMCPY3D_BATCH_OP copy{
      {CU_MEMCPY_OPERAND_TYPE_POINTER}, {CU_MEMCPY_OPERAND_TYPE_ARRAY}, {4, 4, 1}, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  copy.src.op.ptr.ptr = addressOf(deviceInts());
  copy.dst.op.array = {array, {4, 4, 0}};
  check(cuMemcpy3DBatchAsync(1, &copy, 0, stream));
}

CUarray levelOf(CUmipmappedArray mipmap, unsigned level) {
  CUarray array = nullptr;
  check(cuMipmappedArrayGetLevel(&array, mipmap, level));
  return array;
}

void inGraph(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  work();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphLaunch(executable, stream));
}

using Works = std::map<std::string, std::function<void()>>;

// The work in hand goes by these.
cudaStream_t stream = nullptr;
size_t which = 0;

template <typename Kernel, typename... Values>
void launch(Kernel kernel, Values... values) {
  kernel<<<1, kCount, 0, stream>>>(deviceInts(), values...);
}

void copy(const CUDA_MEMCPY3D& box) { check(cuMemcpy3DAsync(&box, stream)); }

template <typename Variable>
void set(const Variable& variable, size_t offset) {
  check(cudaMemcpyToSymbolAsync(variable, pinnedInts(), kBytes - offset, offset, cudaMemcpyHostToDevice, stream));
}

// clang-format off
Works worksOnMemory() {
  int* pixels = deviceInts();
  int* others = deviceInts();
  const CUtensorMap* map = onDevice(mapOf(pixels));
  const int* zero = onDevice(0);
  std::array<int*, 20000> pointers{nullptr, others};
  pointers.back() = pixels;
  const auto* table = onDevice(pointers);
  return {
      {"first", [] { launch(unwatchedFirst); }},
      {"any", [] { launch(unwatchedAny, kCount); }},
      {"either", [] { launch(unwatchedEither, false); }},
      {"maybe", [] { launch(unwatchedMaybe, 0); }},
      {"callee", [] { launch(unwatchedCallee); }},
      {"indirect", [=] { launch(unwatchedIndirect, zero); }},
      {"texture", [=] { launch(unwatchedTexture, imageOf(pixels)); }},
      {"tensor", [=] { launch(unwatchedTensor, map); }},
      {"grouped", [=] { launch(grouped, table->data()); }},
#ifndef __clang__
      {"launch", [] { launch(unwatchedLaunch, cudaGraphExec_t{}); }},
      {"heap", [] { static std::array<int, kCount> block; unwatchedHeap<<<1, kCount, 0, stream>>>(block.data(), nullptr); }},
#endif
      {"weights", [] { set(weights, 0); }},
      {"tail", [] { set(weights, 2 * sizeof(int)); }},
      {"spare", [] { set(spare, 0); }},
      {"pixels", [=] { check(cudaMemsetAsync(pixels, 0, kBytes, stream)); }},
      {"others", [=] { check(cudaMemsetAsync(others, 0, kBytes, stream)); }},
  };
}

Works worksOnArrays() {
  static std::array arrays{newArray(), newArray()};
  const std::array textures{textureOf(resourceOf(arrays[0])), textureOf(resourceOf(arrays[1]))};
  const std::array surfaces{surfaceOf(arrays[0]), surfaceOf(arrays[1])};
  const cudaTextureObject_t* loaded = onDevice(textures[0]);
  CUDA_RESOURCE_DESC mipmap{CU_RESOURCE_TYPE_MIPMAPPED_ARRAY};
  check(cuMipmappedArrayCreate(&mipmap.res.mipmap.hMipmappedArray, &kSquare, 2));
  return {
      // Its count looks like the other array's handle.
      {"sample", [=] { launch(unwatchedSample, textures[which], size_t{textures[1 - which]}); }},
      {"replay", [=] { inGraph(stream, [&] { launch(unwatchedSample, textures[which], size_t{1}); }); }},
      {"mipmap", [=] { launch(unwatchedSample, textureOf(mipmap), size_t{1}); }},
      {"choose", [=] { launch(unwatchedChoose, textures[0], textures[1], 2); }},
      {"passed", [=] { launch(unwatchedPassed, textures[which]); }},
      {"loaded", [=] { launch(unwatchedLoaded, loaded); }},
      {"blit", [=] { launch(unwatchedBlit, surfaceOf(newArray()), surfaces[which]); }},
      {"draw", [=] { launch(unwatchedBlit, surfaces[which], surfaceOf(newArray())); }},
      {"paint", [] { launch(unwatchedPaint); }},
      {"upload", [] { copy(uploadTo(arrays[which])); }},
      {"tile", [] { copy(uploadTo(arrays[0], 7 + which, 7, 4)); }},
      {"batch", [] { uploadInBatch(arrays[which], stream); }},
      {"row", [] { check(cuMemcpyHtoAAsync(arrays[0], which * 8, pinnedInts(), 8, stream)); }},
      {"level", [=] { copy(uploadTo(levelOf(mipmap.res.mipmap.hMipmappedArray, which), 0, 0, kSide >> which)); }},
      {"elsewhere", [] { check(cudaSetDevice(1)), textureOf(resourceOf(newArray())), check(cudaSetDevice(0)); }},
      {"renew", [] { check(cuArrayDestroy(arrays[0])), arrays[0] = newArray(); }},
  };
}
// clang-format on

}  // namespace

int main(int count, char** arguments) {
  Works works = worksOnMemory();
  // Without them, the process has no texture when its first kernel is launched.
  if (std::getenv("NO_ARRAYS") == nullptr) works.merge(worksOnArrays());
  for (int index = 1; index < count; ++index) {
    const std::string name = arguments[index];
    which = name.back() == '1' ? 1 : 0;
    if (stream == nullptr || !fixed()) stream = newStream();
    works.at(name.substr(0, name.find_first_of("01")))();
  }
  return finish();
}
