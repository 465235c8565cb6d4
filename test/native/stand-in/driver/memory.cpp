// Memory of every kind is the host's own, so that an MPI that knows nothing of CUDA can send it.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "driver.h"

namespace {

enum class Kind : uint8_t { Pageable, Device, Pinned, Managed };

struct Block {
  CUdeviceptr start = 0;
  size_t size = 0;
  Kind kind = Kind::Pageable;
  CUcontext context = nullptr;
};

std::mutex lock;
auto& blocks = *new std::map<CUdeviceptr, Block>;
CUdeviceptr pooled = 0;

CUdeviceptr addressOf(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
void* pointerTo(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

Block blockAt(CUdeviceptr address) {
  const std::scoped_lock hold(lock);
  auto it = blocks.upper_bound(address);
  if (it == blocks.begin()) return {};
  const Block& block = (--it)->second;
  return address < block.start + block.size ? block : Block{};
}

CUresult remember(CUdeviceptr start, size_t size, Kind kind) {
  const std::scoped_lock hold(lock);
  blocks[start] = {start, size, kind, currentContext()};
  return CUDA_SUCCESS;
}

CUresult reserve(CUdeviceptr* start, size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : give(start, addressOf(memory));
}

CUresult allocate(void* slot, size_t size, Kind kind) {
  auto* start = static_cast<CUdeviceptr*>(slot);
  const CUresult result = reserve(start, size);
  return result != CUDA_SUCCESS ? result : remember(*start, size, kind);
}

CUresult forget(CUdeviceptr start) {
  const std::scoped_lock hold(lock);
  return blocks.erase(start) == 1 || start == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult release(CUdeviceptr start) {
  drain();
  const size_t size = blockAt(start).size;
  const CUresult result = forget(start);
  if (result == CUDA_SUCCESS && start != 0) munmap(pointerTo(start), size);
  return result;
}

CUresult allocatePitched(CUdeviceptr* start, size_t* pitch, size_t width, size_t height) {
  constexpr size_t kAlignment = 512;
  *pitch = (width + kAlignment - 1) / kAlignment * kAlignment;
  return allocate(start, *pitch * height, Kind::Device);
}

/// Like a pool, gives out again what was last freed.
CUresult allocateInOrder(CUdeviceptr* start, size_t size) {
  *start = __atomic_exchange_n(&pooled, 0, __ATOMIC_RELAXED);
  return blockAt(*start).size == size ? CUDA_SUCCESS : allocate(start, size, Kind::Device);
}

/// A GPU reaches pinned memory whatever the protection of its pages, and so does the process's memory file.
void transfer(long call, CUdeviceptr address, std::vector<char>& bytes) {
  if (blockAt(address).kind == Kind::Pinned) {
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDWR);
    syscall(call, file, bytes.data(), bytes.size(), address);
    syscall(SYS_close, file);
  } else if (call == SYS_pread64) {
    std::memcpy(bytes.data(), pointerTo(address), bytes.size());
  } else {
    std::memcpy(pointerTo(address), bytes.data(), bytes.size());
  }
}

CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  std::vector<char> bytes(size);
  transfer(SYS_pread64, from, bytes);
  transfer(SYS_pwrite64, to, bytes);
  return CUDA_SUCCESS;
}

CUresult set(CUdeviceptr start, unsigned char value, size_t size) {
  std::vector<char> bytes(size, static_cast<char>(value));
  transfer(SYS_pwrite64, start, bytes);
  return CUDA_SUCCESS;
}

CUresult describe(void* slot, CUpointer_attribute attribute, CUdeviceptr address) {
  const Block block = blockAt(address);
  const bool isKnown = block.kind != Kind::Pageable;
  const unsigned type = block.kind == Kind::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give(static_cast<unsigned*>(slot), isKnown ? type : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give(static_cast<unsigned*>(slot), block.kind == Kind::Managed);
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(static_cast<CUcontext*>(slot), block.context);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(static_cast<int*>(slot), block.context != nullptr ? block.context->device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(static_cast<CUdeviceptr*>(slot), isKnown ? address : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(static_cast<CUdeviceptr*>(slot), block.start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give(static_cast<size_t*>(slot), block.size);
    default:
      return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult describeAll(unsigned count, const CUpointer_attribute* attributes, void** slots, CUdeviceptr address) {
  for (unsigned i = 0; i < count; ++i) {
    if (const CUresult result = describe(slots[i], attributes[i], address)) return result;
  }
  return CUDA_SUCCESS;
}

}  // namespace

#define DEFINE_COPY(name, asyncName, To, From)                              \
  DEFINE_TWINS(name, _ptds, (To to, From from, size_t size),                \
               (drain(), copy((CUdeviceptr)to, (CUdeviceptr)from, size)))   \
  DEFINE_TWINS(asyncName, _ptsz, (To to, From from, size_t size, CUstream), \
               copy((CUdeviceptr)to, (CUdeviceptr)from, size))

// clang-format off
DEFINE(cuMemAlloc_v2, (CUdeviceptr* start, size_t size), allocate(start, size, Kind::Device))
DEFINE(cuMemAllocManaged, (CUdeviceptr* start, size_t size, unsigned), allocate(start, size, Kind::Managed))
DEFINE(cuMemHostAlloc, (void** start, size_t size, unsigned), allocate(start, size, Kind::Pinned))
DEFINE(cuMemAllocPitch_v2, (CUdeviceptr* start, size_t* pitch, size_t width, size_t height, unsigned),
       allocatePitched(start, pitch, width, height))
DEFINE(cuMemFree_v2, (CUdeviceptr start), release(start))
DEFINE(cuMemFreeHost, (void* start), release(addressOf(start)))
DEFINE(cuMemHostRegister_v2, (void* start, size_t size, unsigned), remember(addressOf(start), size, Kind::Pinned))
DEFINE(cuMemHostUnregister, (void* start), (drain(), forget(addressOf(start))))
DEFINE_TWINS(cuMemAllocAsync, _ptsz, (CUdeviceptr* start, size_t size, CUstream), allocateInOrder(start, size))
DEFINE_TWINS(cuMemFreeAsync, _ptsz, (CUdeviceptr start, CUstream), give(&pooled, start))

DEFINE(cuMemGetAllocationGranularity, (size_t* size, const CUmemAllocationProp*, CUmemAllocationGranularity_flags),
       give(size, size_t{2} << 20))
DEFINE(cuMemAddressReserve, (CUdeviceptr* start, size_t size, size_t, CUdeviceptr, unsigned long long), reserve(start, size))
DEFINE(cuMemCreate, (CUmemGenericAllocationHandle* memory, size_t, const CUmemAllocationProp*, unsigned long long),
       give(memory, addressOf(new char)))
DEFINE(cuMemMap, (CUdeviceptr start, size_t size, size_t, CUmemGenericAllocationHandle, unsigned long long),
       remember(start, size, Kind::Device))
DEFINE(cuMemUnmap, (CUdeviceptr start, size_t), forget(start))

DEFINE(cuPointerGetAttribute, (void* slot, CUpointer_attribute attribute, CUdeviceptr address),
       blockAt(address).size == 0 ? CUDA_ERROR_INVALID_VALUE : describe(slot, attribute, address))
DEFINE(cuPointerGetAttributes, (unsigned count, CUpointer_attribute* attributes, void** slots, CUdeviceptr address),
       describeAll(count, attributes, slots, address))

DEFINE_COPY(cuMemcpy, cuMemcpyAsync, CUdeviceptr, CUdeviceptr)
DEFINE_COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, const void*)
DEFINE_COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void*, CUdeviceptr)
DEFINE_COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr)
DEFINE_TWINS(cuMemsetD8_v2, _ptds, (CUdeviceptr start, unsigned char value, size_t size), set(start, value, size))
DEFINE_TWINS(cuMemsetD8Async, _ptsz, (CUdeviceptr start, unsigned char value, size_t size, CUstream), set(start, value, size))
// clang-format on
