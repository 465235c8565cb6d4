// Linked into every shared library that the wrappers build, so that it loads into any process, such as Python's.
// Its calls of ThreadSanitizer and of CuSan go through pointers here: to the process's own functions where there are
// some, and otherwise to ones that check nothing. The names are hidden, so no linker flag can change who answers.
#include <dlfcn.h>

#include <cstdint>
#include <cstring>
#include <span>

namespace {

struct Import {
  const char* name;
  void* function;
};

}  // namespace

// NOLINTBEGIN(modernize-avoid-c-arrays, bugprone-macro-parentheses): the linker's names for the ends of the table.
extern "C" [[gnu::visibility("hidden")]] Import __start_cusan_imports[], __stop_cusan_imports[];

/// Each instrumented file calls it before its other constructors. An executable's ThreadSanitizer has started already.
extern "C" [[gnu::weak, gnu::visibility("hidden"), gnu::constructor(101)]] void __tsan_init() {
  static bool done = false;
  if (done) return;
  done = true;
  for (Import& import : std::span(__start_cusan_imports, __stop_cusan_imports)) {
    if (void* found = dlsym(RTLD_DEFAULT, import.name)) import.function = found;
  }
  // The failed look-ups are not the program's.
  dlerror();
}

// The call is a jump, since ThreadSanitizer takes the place of an access from its return address.
#define CUSAN_IMPORT(Result, name, parameters, arguments, ...)                                           \
  static Result without_##name parameters { __VA_ARGS__; }                                               \
  [[gnu::used, gnu::retain, gnu::section("cusan_imports")]] static Import import_##name{                 \
      #name, reinterpret_cast<void*>(without_##name)};                                                   \
  extern "C" [[gnu::weak, gnu::visibility("hidden")]] Result name parameters {                           \
    [[clang::musttail]] return reinterpret_cast<Result(*) parameters>(import_##name.function) arguments; \
  }

/// For a function that only tells. Its arguments, of which none has more than four, pass through as words.
#define CUSAN_NOTICE(name) \
  CUSAN_IMPORT(void, name, (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d), (a, b, c, d), (void)(a + b + c + d))

#define CUSAN_ACCESSES(size)      \
  CUSAN_NOTICE(__tsan_read##size) \
  CUSAN_NOTICE(__tsan_write##size)
#define CUSAN_WIDE_ACCESSES(size)           \
  CUSAN_ACCESSES(size)                      \
  CUSAN_NOTICE(__tsan_unaligned_read##size) \
  CUSAN_NOTICE(__tsan_unaligned_write##size)

#define CUSAN_UPDATE(bits, T, name, builtin)                                                                   \
  CUSAN_IMPORT(T, __tsan_atomic##bits##_##name, (T * at, T value, int order), (at, value, order), (void)order; \
               return builtin(at, value, __ATOMIC_SEQ_CST))
#define CUSAN_ATOMICS(bits, T)                                                                                   \
  CUSAN_IMPORT(T, __tsan_atomic##bits##_load, (const T* at, int order), (at, order), (void)order;                \
               return __atomic_load_n(at, __ATOMIC_SEQ_CST))                                                     \
  CUSAN_IMPORT(void, __tsan_atomic##bits##_store, (T * at, T value, int order), (at, value, order), (void)order; \
               __atomic_store_n(at, value, __ATOMIC_SEQ_CST))                                                    \
  CUSAN_IMPORT(T, __tsan_atomic##bits##_compare_exchange_val, (T * at, T old, T value, int order, int failure),  \
               (at, old, value, order, failure), (void)(order + failure);                                        \
               return __sync_val_compare_and_swap(at, old, value))                                               \
  CUSAN_UPDATE(bits, T, exchange, __atomic_exchange_n)                                                           \
  CUSAN_UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                                           \
  CUSAN_UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                                           \
  CUSAN_UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                                           \
  CUSAN_UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                                             \
  CUSAN_UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                                           \
  CUSAN_UPDATE(bits, T, fetch_nand, __atomic_fetch_nand)

// clang-format off
CUSAN_ACCESSES(1) CUSAN_WIDE_ACCESSES(2) CUSAN_WIDE_ACCESSES(4) CUSAN_WIDE_ACCESSES(8) CUSAN_WIDE_ACCESSES(16)
CUSAN_ATOMICS(8, uint8_t) CUSAN_ATOMICS(16, uint16_t) CUSAN_ATOMICS(32, uint32_t) CUSAN_ATOMICS(64, uint64_t)
CUSAN_ATOMICS(128, __uint128_t)
CUSAN_IMPORT(void, __tsan_atomic_thread_fence, (int order), (order), (void)order; __atomic_thread_fence(__ATOMIC_SEQ_CST))
CUSAN_IMPORT(void*, __tsan_memcpy, (void* to, const void* from, size_t size), (to, from, size), return std::memcpy(to, from, size))
CUSAN_IMPORT(void*, __tsan_memmove, (void* to, const void* from, size_t size), (to, from, size), return std::memmove(to, from, size))
CUSAN_IMPORT(void*, __tsan_memset, (void* to, int value, size_t size), (to, value, size), return std::memset(to, value, size))
CUSAN_NOTICE(__tsan_atomic_signal_fence) CUSAN_NOTICE(__tsan_func_entry) CUSAN_NOTICE(__tsan_func_exit)
CUSAN_NOTICE(__tsan_vptr_read) CUSAN_NOTICE(__tsan_vptr_update)
CUSAN_NOTICE(__tsan_ignore_thread_begin) CUSAN_NOTICE(__tsan_ignore_thread_end)

// What libraries' headers call when they see that ThreadSanitizer is on.
CUSAN_NOTICE(__tsan_acquire) CUSAN_NOTICE(__tsan_release)
CUSAN_NOTICE(__tsan_mutex_create) CUSAN_NOTICE(__tsan_mutex_destroy)
CUSAN_NOTICE(__tsan_mutex_pre_lock) CUSAN_NOTICE(__tsan_mutex_post_lock)
CUSAN_NOTICE(__tsan_mutex_pre_unlock) CUSAN_NOTICE(__tsan_mutex_post_unlock)
CUSAN_NOTICE(__tsan_mutex_pre_signal) CUSAN_NOTICE(__tsan_mutex_post_signal)
CUSAN_NOTICE(AnnotateHappensBefore) CUSAN_NOTICE(AnnotateHappensAfter)

CUSAN_NOTICE(__cusan_before_call) CUSAN_NOTICE(__cusan_register_module)
CUSAN_NOTICE(__cusan_register_kernel) CUSAN_NOTICE(__cusan_unregister_module)
// NOLINTEND(modernize-avoid-c-arrays, bugprone-macro-parentheses)
