#include "runtime/report/modules.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/report/interned.h"

namespace cusan {
namespace {

/// The loader has made these addresses absolute, unless the segment is read-only.
template <typename T>
const T* tableOf(const Module& module, int64_t tag) {
  for (const auto* entry = module.dynamic; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const uintptr_t address = entry->d_un.d_ptr;
    if (entry->d_tag == tag) return reinterpret_cast<const T*>(address < module.base ? module.base + address : address);
  }
  return nullptr;
}

/// Only the hash tables tell. In GNU's, the last symbol ends the chain of the last bucket.
size_t countSymbols(const Module& module) {
  if (const auto* table = tableOf<uint32_t>(module, DT_HASH)) return table[1];
  const auto* table = tableOf<uint32_t>(module, DT_GNU_HASH);
  if (table == nullptr || table[0] == 0) return 0;
  const std::span buckets(table + 4 + (size_t{2} * table[2]), table[0]);
  const uint32_t* chains = buckets.data() + buckets.size();
  uint32_t last = std::ranges::max(buckets);
  if (last < table[1]) return 0;
  while ((chains[last - table[1]] & 1) == 0) ++last;
  return last + 1;
}

}  // namespace

Module moduleOf(uintptr_t address) {
  Module found{{}, address};
  const auto check = [](dl_phdr_info* module, size_t, void* context) {
    Module& found = *static_cast<Module*>(context);
    const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
    const auto holds = [&](const ElfW(Phdr) & it) {
      return it.p_type == PT_LOAD && found.base - module->dlpi_addr - it.p_vaddr < it.p_memsz;
    };
    if (std::ranges::none_of(segments, holds)) return 0;
    found = {lastingText(module->dlpi_name), module->dlpi_addr};
    for (const auto& it : segments) {
      if (it.p_type == PT_DYNAMIC) found.dynamic = reinterpret_cast<const ElfW(Dyn)*>(found.base + it.p_vaddr);
    }
    return 1;
  };
  if (dl_iterate_phdr(check, &found) == 0 || !found.path.empty()) return found;
  std::array<char, 1024> program;
  const long size = syscall(SYS_readlinkat, 0, "/proc/self/exe", program.data(), program.size());
  found.path = lastingText({program.data(), static_cast<size_t>(std::max(size, 0L))});
  return found;
}

std::string_view exportedNameAt(const Module& module, uintptr_t address) {
  for (const auto& symbol : std::span(tableOf<ElfW(Sym)>(module, DT_SYMTAB), countSymbols(module))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    if (address - module.base - symbol.st_value >= symbol.st_size) continue;
    return lastingText(tableOf<char>(module, DT_STRTAB) + symbol.st_name);
  }
  return {};
}

}  // namespace cusan
