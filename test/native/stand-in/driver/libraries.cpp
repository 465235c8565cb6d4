// Kernels and variables, described by the first uncompressed cubin of their fat binary.
#include <elf.h>

#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "driver.h"

struct CUlib_st {
  /// Null for PTX.
  const char* cubin = nullptr;
  std::map<std::string, CUdeviceptr> variables;
};

struct CUfunc_st {
  CUkernel kernel;
};

struct CUkern_st {
  CUlibrary library;
  std::string name;
  CUfunc_st function{this};
};

namespace {

template <typename T>
T read(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// `code` is what __cudaRegisterFatBinary was given, a cubin, or text.
const char* cubinIn(const char* code) {
  constexpr uint32_t kWrapperMagic = 0x466243b1;
  if (std::strncmp(code, ELFMAG, SELFMAG) == 0) return code;
  if (read<uint32_t>(code) != kWrapperMagic) return nullptr;
  const auto* header = read<const char*>(code + 8);
  const std::string_view fatBinary(header, read<uint16_t>(header + 6) + read<uint64_t>(header + 8));
  const size_t at = fatBinary.find(ELFMAG);
  return at == std::string_view::npos ? nullptr : header + at;
}

std::string_view sectionOf(const char* cubin, std::string_view name) {
  if (cubin == nullptr) return {};
  const auto header = read<Elf64_Ehdr>(cubin);
  const auto section = [&](size_t i) { return read<Elf64_Shdr>(cubin + header.e_shoff + (i * header.e_shentsize)); };
  const char* names = cubin + section(header.e_shstrndx).sh_offset;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    if (name == names + section(i).sh_name) return {cubin + section(i).sh_offset, section(i).sh_size};
  }
  return {};
}

size_t sizeOfVariable(const char* cubin, std::string_view name) {
  const std::string_view symbols = sectionOf(cubin, ".symtab");
  for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = read<Elf64_Sym>(&symbols[at]);
    if (name == &sectionOf(cubin, ".strtab")[symbol.st_name]) return symbol.st_size;
  }
  return 0;
}

CUresult findVariable(CUdeviceptr* address, size_t* size, CUlibrary library, const char* name) {
  static std::mutex lock;
  const std::scoped_lock hold(lock);
  const size_t bytes = sizeOfVariable(library->cubin, name);
  if (bytes == 0) return CUDA_ERROR_NOT_FOUND;
  CUdeviceptr& start = library->variables[name];
  if (start == 0) cuMemAlloc(&start, bytes);
  give(size, bytes);
  return give(address, start);
}

/// A kernel's attributes each have a format, a kind, and two bytes that in one format are the size of what follows.
CUresult findParameter(CUkernel kernel, size_t index, size_t* offset, size_t* size) {
  constexpr char kSized = 4;
  constexpr char kParameter = 0x17;
  const std::string_view attributes = sectionOf(kernel->library->cubin, ".nv.info." + kernel->name);
  for (size_t at = 0; at < attributes.size();) {
    const char* attribute = &attributes[at];
    at += 4 + (attribute[0] == kSized ? read<uint16_t>(attribute + 2) : 0);
    if (attribute[1] != kParameter || read<uint16_t>(attribute + 8) != index) continue;
    give(size, read<uint32_t>(attribute + 12) >> 18);
    return give(offset, read<uint16_t>(attribute + 10));
  }
  return CUDA_ERROR_INVALID_VALUE;
}

/// Each kind of handle is refused where the other is wanted, as by the real driver.
std::mutex handlesLock;
auto& isKernel = *new std::map<const void*, bool>;

template <typename Answer>
CUresult ifIs(bool wanted, const void* handle, Answer answer) {
  const std::scoped_lock hold(handlesLock);
  const auto it = isKernel.find(handle);
  return it != isKernel.end() && it->second == wanted ? answer() : CUDA_ERROR_INVALID_HANDLE;
}

CUresult findKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  const std::scoped_lock hold(handlesLock);
  *kernel = new CUkern_st{library, name};
  isKernel[*kernel] = true;
  isKernel[&(*kernel)->function] = false;
  return CUDA_SUCCESS;
}

}  // namespace

StandInLaunch describeLaunch(void* handle, unsigned blocks, unsigned threads, void** arguments) {
  const std::scoped_lock hold(handlesLock);
  CUkernel kernel = isKernel.at(handle) ? static_cast<CUkernel>(handle) : static_cast<CUfunction>(handle)->kernel;
  StandInLaunch launch{&kernel->function, nullptr, blocks, threads, {}};
  for (size_t size = 0; findParameter(kernel, launch.arguments.size(), nullptr, &size) == CUDA_SUCCESS;) {
    launch.arguments.emplace_back(static_cast<char*>(arguments[launch.arguments.size()]), size);
  }
  return launch;
}

#define OF_KERNEL(answer) ifIs(true, kernel, [&] { return answer; })
#define OF_FUNCTION(answer) ifIs(false, function, [&] { return answer; })

// A library's one module has the library's handle.
// clang-format off
DEFINE(cuLibraryLoadData,
       (CUlibrary* library, const void* code, CUjit_option*, void**, unsigned, CUlibraryOption*, void**, unsigned),
       give(library, new CUlib_st{cubinIn(static_cast<const char*>(code)), {}}))
DEFINE(cuLibraryGetKernel, (CUkernel* kernel, CUlibrary library, const char* name), findKernel(kernel, library, name))
DEFINE(cuLibraryGetGlobal, (CUdeviceptr* address, size_t* size, CUlibrary library, const char* name),
       findVariable(address, size, library, name))
DEFINE(cuModuleGetGlobal_v2, (CUdeviceptr* address, size_t* size, CUmodule module, const char* name),
       findVariable(address, size, reinterpret_cast<CUlibrary>(module), name))
DEFINE(cuKernelGetFunction, (CUfunction* function, CUkernel kernel), OF_KERNEL(give(function, &kernel->function)))
DEFINE(cuKernelGetLibrary, (CUlibrary* library, CUkernel kernel), OF_KERNEL(give(library, kernel->library)))
DEFINE(cuKernelGetName, (const char** name, CUkernel kernel), OF_KERNEL(give(name, kernel->name.c_str())))
DEFINE(cuKernelGetParamInfo, (CUkernel kernel, size_t index, size_t* offset, size_t* size),
       OF_KERNEL(findParameter(kernel, index, offset, size)))
DEFINE(cuFuncGetModule, (CUmodule* module, CUfunction function),
       OF_FUNCTION(give(module, reinterpret_cast<CUmodule>(function->kernel->library))))
DEFINE(cuFuncGetName, (const char** name, CUfunction function), OF_FUNCTION(give(name, function->kernel->name.c_str())))
DEFINE(cuFuncGetParamInfo, (CUfunction function, size_t index, size_t* offset, size_t* size),
       OF_FUNCTION(findParameter(function->kernel, index, offset, size)))
// clang-format on
