// For the containers that each intercepted call fills. In a rebuilt program `new` is ThreadSanitizer's, which keeps a
// stack and resets a shadow for every block, and so takes ten times as long as libc's.
#pragma once

#include <cstdlib>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names.
extern "C" void* __libc_malloc(size_t size) noexcept;
extern "C" void __libc_free(void* block) noexcept;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace cusan {

template <typename T>
struct LibcHeap {
  using value_type = T;

  LibcHeap() = default;
  template <typename Other>
  LibcHeap(const LibcHeap<Other>&) {}

  T* allocate(size_t count) {
    void* block = __libc_malloc(count * sizeof(T));
    if (block == nullptr) std::abort();
    return static_cast<T*>(block);
  }
  void deallocate(T* block, size_t) { __libc_free(static_cast<void*>(block)); }

  bool operator==(const LibcHeap&) const = default;
};

template <typename T>
using LibcVector = std::vector<T, LibcHeap<T>>;

}  // namespace cusan
