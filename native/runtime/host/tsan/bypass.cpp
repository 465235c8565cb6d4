#include "runtime/host/tsan/bypass.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/common/lock.h"
#include "runtime/engine/memory.h"
#include "runtime/host/watcher.h"

namespace cusan {
namespace {

/// What ThreadSanitizer must go on seeing: memory, threads, signals, libraries and exits. No pattern may match a part
/// of a family, such as one way to take a lock: ThreadSanitizer would never see it released.
constexpr std::array kKept = {
    "*alloc*", "*memalign",       "*free*",         "mmap*",          "munmap",       "mremap", "shm*",     "_Z*",
    "__cxa_*", "pthread_create",  "pthread_*join*", "pthread_detach", "*exit",        "*kill",  "raise",    "abort",
    "sig*",    "pthread_sigmask", "*fork*",         "clone",          "posix_spawn*", "*jmp*",  "*context", "dl*",
};

// There is one heap, ThreadSanitizer's. It takes allocating and freeing for writes, which would now look unordered.
template <auto Function, typename... Arguments>
auto quietly(Arguments... arguments) {
  const Unwatched unwatched;
  return Function(arguments...);
}

/// ThreadSanitizer has a pthread_once of its own, whose "done" libc would read as "running". So that one stays, and
/// only the calls that find the work done go round it.
int once(pthread_once_t* control, void (*work)()) {
  constexpr pthread_once_t kDone = 1;
  return __atomic_load_n(control, __ATOMIC_ACQUIRE) == kDone ? 0 : pthread_once(control, work);
}

void* replacementFor(const std::string& name) {
  if (name == "pthread_once") return reinterpret_cast<void*>(once);
  if (name == "malloc") return reinterpret_cast<void*>(quietly<std::malloc, size_t>);
  if (name == "calloc") return reinterpret_cast<void*>(quietly<std::calloc, size_t, size_t>);
  if (name == "realloc") return reinterpret_cast<void*>(quietly<std::realloc, void*, size_t>);
  if (name == "free") return reinterpret_cast<void*>(quietly<std::free, void*>);
  const auto matches = [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; };
  if (std::ranges::any_of(kKept, matches)) return nullptr;
  const bool intercepted = dlsym(RTLD_DEFAULT, ("__interceptor_" + name).c_str()) != nullptr;
  if (!intercepted) return nullptr;
  // Before glibc 2.36, RTLD_NEXT finds a function's oldest version.
  static void* libc = nullptr;
  if (libc == nullptr) libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  return libc == nullptr ? nullptr : dlsym(libc, name.c_str());
}

/// The tables by which a loaded library finds what it imports.
class Imports {
 public:
  explicit Imports(const dl_phdr_info& library) : base_(library.dlpi_addr) {
    for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      const uintptr_t start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(start);
      if (segment.p_type == PT_GNU_RELRO) readOnly_ = {pageOf(start), pageOf(start + segment.p_memsz)};
    }
  }

  void rebind() const {
    if (dynamic_ == nullptr || !protect(PROT_READ | PROT_WRITE)) return;
    rebind(DT_JMPREL, DT_PLTRELSZ);
    rebind(DT_RELA, DT_RELASZ);
    protect(PROT_READ);
  }

 private:
  static uintptr_t pageOf(uintptr_t address) { return address - (address % static_cast<uintptr_t>(getpagesize())); }

  static bool isImport(const ElfW(Rela) & relocation) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
#ifdef __aarch64__
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#endif
  }

  bool protect(int rights) const {  // NOLINT(modernize-use-nodiscard): failing to protect again does no harm.
    return mprotect(reinterpret_cast<void*>(readOnly_.begin), readOnly_.size(), rights) == 0;
  }

  [[nodiscard]] uintptr_t valueOf(int tag) const {
    const auto* entry = dynamic_;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  /// The loader has made these addresses absolute, unless the segment is read-only.
  template <typename T>
  [[nodiscard]] const T* table(int tag) const {
    const uintptr_t address = valueOf(tag);
    return reinterpret_cast<const T*>(address < base_ ? base_ + address : address);
  }

  void rebind(int tableTag, int sizeTag) const {
    for (const auto& relocation : std::span(table<ElfW(Rela)>(tableTag), valueOf(sizeTag) / sizeof(ElfW(Rela)))) {
      if (!isImport(relocation)) continue;
      const ElfW(Sym) & symbol = table<ElfW(Sym)>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
      void* function = symbol.st_shndx == SHN_UNDEF ? replacementFor(table<char>(DT_STRTAB) + symbol.st_name) : nullptr;
      if (function != nullptr) *reinterpret_cast<void**>(base_ + relocation.r_offset) = function;
    }
  }

  uintptr_t base_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  Range readOnly_;
};

int collect(dl_phdr_info* library, size_t, void* found) {
  const std::string_view path = library->dlpi_name;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.starts_with("libcuda.so") || name.starts_with("libcudart.so")) {
    static_cast<std::vector<Imports>*>(found)->emplace_back(*library);
  }
  return 0;
}

}  // namespace

void bypassInterceptorsInCuda() {
  static SilentLock lock;
  // A thread that waited here might hold the loader's lock, which the one at work needs.
  const std::unique_lock hold(lock, std::try_to_lock);
  if (!hold) return;
  const Unwatched unwatched;
  std::vector<Imports> libraries;
  dl_iterate_phdr(collect, &libraries);
  for (const Imports& imports : libraries) imports.rebind();
  // The failed look-ups are not the program's.
  dlerror();
}

}  // namespace cusan
