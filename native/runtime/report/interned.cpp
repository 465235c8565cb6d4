#include "runtime/report/interned.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cusan {
namespace {

/// Address space only: a page costs memory once it is used.
constexpr size_t kShare = size_t{256} << 20;

constinit std::atomic<char*> store = nullptr;
constinit std::atomic<size_t> used = 0;
constinit Interned<std::string_view, 1 << 17> texts;

char* openStore() {
  char* start = store.load(std::memory_order_acquire);
  if (start != nullptr) return start;
  const long mapped =
      syscall(SYS_mmap, nullptr, kShare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
  if (mapped == -1) return nullptr;
  if (store.compare_exchange_strong(start, reinterpret_cast<char*>(mapped))) return reinterpret_cast<char*>(mapped);
  syscall(SYS_munmap, mapped, kShare);
  return start;
}

}  // namespace

void* lastingBytes(size_t size) {
  size = (size + alignof(void*) - 1) & ~(alignof(void*) - 1);
  char* start = openStore();
  const size_t offset = used.fetch_add(size, std::memory_order_relaxed);
  return start == nullptr || offset + size > kShare ? nullptr : start + offset;
}

uint64_t mix(uint64_t hash, std::string_view text) {
  hash = mix(hash, text.size());
  uint64_t word = 0;
  for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    __builtin_memcpy(&word, text.data(), sizeof word);
    hash = mix(hash, word);
  }
  for (const char letter : text) word = (word << 8) | static_cast<unsigned char>(letter);
  return mix(hash, word);
}

std::string_view lastingText(std::string_view text) {
  const auto* kept = texts.get(mix(0, text), [&] {
    const auto copy = lastingCopy<char>(text);
    return std::string_view(copy.data(), copy.size());
  });
  return kept == nullptr || kept->empty() ? "" : *kept;
}

}  // namespace cusan
