// Where kernels and variables come from.
#include "runtime/common/driver.h"
#include "runtime/common/files.h"
#include "runtime/cuda/hook.h"
#include "runtime/kernels/codes.h"
#include "runtime/kernels/tensor_maps.h"
#include "runtime/patched/image_uses.h"
#include "runtime/patched/loading.h"
#include "runtime/probes/tilings.h"

namespace cusan {
namespace {

/// Makes the call with another image or path as its second argument.
patched::Load loader(Context& cusan, void** owner) {
  return [&cusan, owner](const void* source) {
    cusan.arguments[1] = reinterpret_cast<Word>(source);
    return cusan.forward() ? *owner : nullptr;
  };
}

void loadImage(Context& cusan, void** owner, const void* image) {
  patched::loadImage(image, loader(cusan, owner));
  if (cusan.result() != CUDA_SUCCESS) return;
  Codes::instance().loaded(*owner, image);
  patched::addImage(*owner, image);
}

void loadFile(Context& cusan, void** owner, const char* path) {
  const std::string image = path != nullptr ? readFile(path) : "";
  patched::loadFile(path, image, loader(cusan, owner));
  if (cusan.result() == CUDA_SUCCESS) patched::addImage(*owner, image.c_str());
}

void unload(Context& cusan, void* owner) {
  Codes::instance().unloaded(owner);
  patched::unloaded(owner);
  patched::removeImage(owner);
  cusan.forward();
}

/// The program need not ask for both the address and the size.
void foundVariable(Context& cusan, void* owner, const char* name, Space space) {
  Word start = 0;
  size_t size = 0;
  if (callDriver(cusan.origin.call, &start, &size, owner, name) != 0) return;
  patched::readVendor(owner);
  addVariable(cusan->allocations(), {start, start + size}, name, space);
}

void encodedMap(Context& cusan, const void* map, unsigned type, unsigned rank, Word start, const uint64_t* sizes,
                const uint64_t* strides) {
  cusan.call.detector();
  TensorMaps::instance().add(map, tiledRegion(type, rank, start, sizes, strides));
}

}  // namespace

// clang-format off
CUSAN_AROUND(ALWAYS, cuLibraryLoadData, (void** library, const void* image), loadImage(cusan, library, image))
CUSAN_AROUND(ALWAYS, cuModuleLoadData, (void** module, const void* image), loadImage(cusan, module, image))
CUSAN_AROUND(ALWAYS, cuModuleLoadDataEx, (void** module, const void* image), loadImage(cusan, module, image))
CUSAN_AROUND(ALWAYS, cuModuleLoadFatBinary, (void** module, const void* image), loadImage(cusan, module, image))
CUSAN_AROUND(ALWAYS, cuLibraryLoadFromFile, (void** library, const char* path), loadFile(cusan, library, path))
CUSAN_AROUND(ALWAYS, cuModuleLoad, (void** module, const char* path), loadFile(cusan, module, path))
CUSAN_AFTER(ALWAYS, cuLibraryGetModule, (void** module, void* library),
            Codes::instance().madeFrom(*module, library); patched::madeFrom(*module, library); patched::shareImage(*module, library))
CUSAN_AFTER(ALWAYS, cuLibraryGetKernel, (void** kernel, void* library, const char* name),
            Codes::instance().named(*kernel, library, name, Codes::Kind::Kernel))
CUSAN_AFTER(ALWAYS, cuModuleGetFunction, (void** function, void* module, const char* name),
            Codes::instance().named(*function, module, name, Codes::Kind::Function))
CUSAN_AFTER(ALWAYS, cuKernelGetFunction, (void** function, void* kernel), Codes::instance().sameAs(*function, kernel))
CUSAN_AROUND(ALWAYS, cuLibraryUnload, (void* library), unload(cusan, library))
CUSAN_AROUND(ALWAYS, cuModuleUnload, (void* module), unload(cusan, module))

CUSAN_AFTER(PLAIN, cuLibraryGetGlobal, (Word, Word, void* library, const char* name),
            foundVariable(cusan, library, name, Space::Device))
CUSAN_AFTER(PLAIN, cuLibraryGetManaged, (Word, Word, void* library, const char* name),
            foundVariable(cusan, library, name, Space::Managed))
CUSAN_AFTER(PLAIN, cuModuleGetGlobal_v2, (Word, Word, void* module, const char* name),
            foundVariable(cusan, module, name, Space::Device))

CUSAN_AFTER(PLAIN, cuTensorMapEncodeTiled,
            (const void* map, unsigned type, unsigned rank, Word start, const uint64_t* sizes, const uint64_t* strides,
             const uint32_t* box, const uint32_t* steps, unsigned interleave),
            encodedMap(cusan, map, type, rank, start, sizes, strides);
            probes::addTensorMap({map, type, rank, start, sizes, strides, box, steps, interleave}))
// clang-format on

}  // namespace cusan
