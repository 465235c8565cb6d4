#include "runtime/host/guards/areas.h"

#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "runtime/host/guards/pages.h"
#include "runtime/report/unwind.h"

namespace cusan::guards {
namespace {

enum class Mapping : uint8_t { Plain, ReadOnly, Stack, Other };

Mapping mappingOf(Range range) {
  if (overlap(range, stackOfThisThread())) return Mapping::Stack;
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return Mapping::Other;
  uint64_t plain = 0;
  uint64_t readOnly = 0;
  char* line = nullptr;
  for (size_t room = 0; getline(&line, &room, maps) > 0;) {
    char* rest = line;
    const uintptr_t begin = std::strtoull(rest, &rest, 16);
    const uintptr_t end = std::strtoull(rest + 1, &rest, 16);
    if (begin >= range.end) break;
    const std::string_view rights = rest;
    if (rights.starts_with(" rw-") && !rights.ends_with("[stack]\n")) plain += range.within({begin, end}).size();
    if (rights.starts_with(" r--")) readOnly += range.within({begin, end}).size();
  }
  std::free(line);
  std::fclose(maps);
  if (readOnly == range.size()) return Mapping::ReadOnly;
  return plain == range.size() ? Mapping::Plain : Mapping::Other;
}

/// glibc gives a large block a mapping of its own. The two words before the block say how much of the mapping was left
/// out to align it, and how much follows, with a flag.
bool hasOwnMapping(Range range) {
  constexpr uintptr_t kHeader = 16, kMapped = 2;
  const uintptr_t offset = range.begin % pageSize();
  if (offset < kHeader || offset % kHeader != 0) return false;
  const auto* header = reinterpret_cast<const uintptr_t*>(range.begin - kHeader);
  const uintptr_t size = pagesAround(range).size() - header[0];
  return header[0] == offset - kHeader &&
         (header[1] == (size | kMapped) || header[1] == ((size + pageSize()) | kMapped));
}

}  // namespace

Area Area::of(const Allocation& allocation) {
  const Range range = allocation.range;
  // What shares a page with CUDA's own allocation is more of the same.
  if (!allocation.registered) return {allocation, pagesAround(range)};
#ifndef __x86_64__
  return {allocation, {}, "it is registered memory, which this machine's GPU may reach by the host's page tables."};
#endif
  const Mapping mapping = mappingOf(range);
  if (mapping == Mapping::ReadOnly) return {allocation, {}};
  if (mapping == Mapping::Stack) return {allocation, {}, "it is registered memory on a thread's stack."};
  if (mapping == Mapping::Other) return {allocation, {}, "it is registered memory that is not plainly writable."};
  // Other data may be a lock or a path, and the system fails a call that it cannot read one for.
  return {allocation, hasOwnMapping(range) ? pagesAround(range) : pagesWithin(range),
          "it is registered memory that shares a page with other data. Align its start and its size to pages."};
}

bool hasUnseenTransfers() {
  const auto check = [](dl_phdr_info* module, size_t, void*) {
    const std::string_view path = module->dlpi_name;
    const auto is = [&](std::string_view name) { return path.find(name) != std::string_view::npos; };
    return is("/libaio") || is("/liburing") || is("/libcufile") || is("/libibverbs") || is("/libmpi") ? 1 : 0;
  };
  return dl_iterate_phdr(check, nullptr) != 0;
}

}  // namespace cusan::guards
