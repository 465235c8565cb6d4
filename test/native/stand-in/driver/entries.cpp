// Finding functions by name and version, and the devices' contexts.
#include <cstdlib>
#include <map>
#include <string>
#include <utility>

#include "driver.h"

namespace {

auto& entries() {
  static auto& all = *new std::map<std::string_view, void*>;
  return all;
}

/// The release from which a name means its `_v2`, where that is later than the oldest that CuSan supports.
int secondVersionOf(std::string_view name) {
  if (name == "cuCtxSynchronize" || name == "cuCtxGetDevice") return 13000;
  return 0;
}

CUresult lookUp(const std::string& name, void** function, int version, cuuint64_t flags,
                CUdriverProcAddressQueryResult* status) {
  const bool isPerThread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  for (const std::string& versioned : {name + "_v3", version >= secondVersionOf(name) ? name + "_v2" : name, name}) {
    for (const char* suffix : {"_ptsz", "_ptds", ""}) {
      const auto it = entries().find(isPerThread ? versioned + suffix : versioned);
      if (it == entries().end()) continue;
      *function = it->second;
      return give(status, CU_GET_PROC_ADDRESS_SUCCESS);
    }
  }
  *function = nullptr;
  return give(status, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

CUctx_st primaries[] = {{0}, {1}};
thread_local CUcontext current = nullptr;
thread_local CUcontext pushedAside = nullptr;

CUresult deviceOf(CUdevice* device, CUcontext context) {
  if (context == nullptr) context = current;
  return context == nullptr ? CUDA_ERROR_INVALID_CONTEXT : give(device, context->device);
}

int attributeOfDevice(CUdevice_attribute attribute) {
  const char* given = std::getenv("STAND_IN_ARCHITECTURE");
  const int architecture = given != nullptr ? std::stoi(given) : 90;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return architecture / 10;
  return attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? architecture % 10 : 0;
}

}  // namespace

Entry::Entry(std::string_view name, void* function) { entries()[name] = function; }

CUcontext currentContext() { return current; }

// clang-format off
DEFINE(cuGetProcAddress_v2,
       (const char* name, void** function, int version, cuuint64_t flags, CUdriverProcAddressQueryResult* status),
       lookUp(name, function, version, flags, status))
DEFINE(cuInit, (unsigned), CUDA_SUCCESS)
DEFINE(cuDriverGetVersion, (int* version), give(version, CUDA_VERSION))
DEFINE(cuGetErrorString, (CUresult, const char** text), give(text, "the stand-in refused"))
DEFINE(cuGetErrorName, (CUresult, const char** text), give(text, "CUDA_ERROR_UNKNOWN"))
DEFINE(cuDeviceGetCount, (int* count), give(count, static_cast<int>(std::size(primaries))))
DEFINE(cuDeviceGetAttribute, (int* value, CUdevice_attribute attribute, CUdevice),
       give(value, attributeOfDevice(attribute)))
DEFINE(cuDevicePrimaryCtxRetain, (CUcontext* context, CUdevice device), give(context, &primaries[device]))
DEFINE(cuDevicePrimaryCtxReset_v2, (CUdevice), drain())
DEFINE(cuCtxSetCurrent, (CUcontext context), give(&current, context))
DEFINE(cuCtxPushCurrent_v2, (CUcontext context), give(&pushedAside, std::exchange(current, context)))
DEFINE(cuCtxPopCurrent_v2, (CUcontext* context), give(context, std::exchange(current, pushedAside)))
DEFINE(cuCtxGetCurrent, (CUcontext* context), give(context, current))
DEFINE(cuCtxGetId, (CUcontext context, unsigned long long* id), give(id, (context ? context : current)->device + 1))
DEFINE(cuCtxGetDevice, (CUdevice* device), deviceOf(device, nullptr))
DEFINE(cuCtxGetDevice_v2, (CUdevice* device, CUcontext context), deviceOf(device, context))
DEFINE(cuCtxSynchronize, (), drain())
DEFINE(cuCtxSynchronize_v2, (CUcontext), drain())
// clang-format on
