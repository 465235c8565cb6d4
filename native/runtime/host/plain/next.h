#pragma once

#include <initializer_list>

#include <atomic>

namespace cusan {

/// The definition that one of this library's own stands in front of. Looked up at first use.
class Next {
 public:
  explicit constexpr Next(const char* name) : name_(name) {}

  template <typename Function>
  Function* as() {
    void* known = address_.load(std::memory_order_relaxed);
    return reinterpret_cast<Function*>(known != nullptr ? known : find());
  }

 private:
  void* find();

  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace cusan

/// Begins a function that the program calls in place of libc's `name`. Its C++ name is another, since libc's headers
/// declare that one in ways that change with their version and the compiler's flags.
#define CUSAN_INTERPOSE(Result, name, parameters)                                    \
  constinit cusan::Next next_##name(#name);                                          \
  [[gnu::visibility("default")]] Result interposed_##name parameters __asm__(#name); \
  Result interposed_##name parameters
