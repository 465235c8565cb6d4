// How the driver's functions are intercepted. A rule names a function as the driver exports it, and says what a call
// means. The runtime then exports that name itself, for programs that link the driver, and hands it out from dlsym and
// cuGetProcAddress, where every cudart, static or shared, and every library gets the driver's functions.
#pragma once

#include <cuda.h>

#include <array>
#include <type_traits>
#include <utility>

#include "runtime/engine/call.h"

namespace cusan {

/// Every hooked function takes integers and pointers only, or an IPC handle, which x86 passes as the last eight words.
/// So one signature forwards them all: a callee ignores the words that it does not take.
using Word = uintptr_t;
#define CUSAN_WORDS(T) T w0, T w1, T w2, T w3, T w4, T w5, T w6, T w7, T w8, T w9, T w10, T w11, T w12, T w13
using Arguments = std::array<Word, 14>;

struct Hook;

/// One call, as its rule sees it.
class Context {
 public:
  Context(const Hook& hook, void* real, const Arguments& arguments);

  /// Makes the call, with the detector unlocked. True if it succeeds.
  bool forward();
  [[nodiscard]] CUresult result() const { return result_; }

  Detector* operator->() { return &call.detector(); }
  [[nodiscard]] StreamHandle stream(CUstream handle = nullptr) const;

  Call call;
  Origin origin;
  /// What `forward` passes on.
  Arguments arguments;

 private:
  const Hook& hook_;
  void* real_;
  CUresult result_ = CUDA_SUCCESS;
};

/// What the runtime answers when a program looks up `symbol`.
struct Hook {
  const char* symbol = nullptr;
  void (*stub)();
  /// The function that the stub stands for. `found` is what the program's own look-up gave, if it made one.
  void* (*resolve)(Hook& hook, void* found);
  /// Without the symbol's suffixes for the default stream.
  const char* name = symbol;
  void (*rule)(Context&) = nullptr;
  bool perThreadDefault = false;
  /// Its rule applies within other calls too, such as MPI's.
  bool always = false;
  void* real = nullptr;
};

void* resolveInDriver(Hook& hook, void* found);
CUresult dispatch(Hook& hook, const Arguments& arguments);

/// The device of a context, or without one, of the calling thread's.
int deviceOf(CUcontext context = nullptr);

namespace hooks {

template <typename T>
T as(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <typename... Parameters>
void apply(void (*rule)(Context&, Parameters...), Context& context) {
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    rule(context, as<Parameters>(context.arguments[Index])...);
  }(std::index_sequence_for<Parameters...>());
}

}  // namespace hooks
}  // namespace cusan

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and lists.
/// Adds a hook to the table, which the linker gathers, so that it is whole before any constructor runs.
#define CUSAN_LIST_HOOK(hook) \
  [[gnu::used, gnu::retain, gnu::section("cusan_hooks")]] constinit cusan::Hook* hook##_listed = &hook;

#define CUSAN_HOOK(id, symbol, name, rule, perThreadDefault, always)                                                  \
  [[gnu::visibility("default")]] CUresult stub_##id(CUSAN_WORDS(cusan::Word)) __asm__(symbol);                        \
  namespace {                                                                                                         \
  cusan::Hook hook_##id{                                                                                              \
      symbol, reinterpret_cast<void (*)()>(stub_##id), cusan::resolveInDriver, name, rule, perThreadDefault, always}; \
  CUSAN_LIST_HOOK(hook_##id)                                                                                          \
  }                                                                                                                   \
  CUresult stub_##id(CUSAN_WORDS(cusan::Word)) { return cusan::dispatch(hook_##id, {CUSAN_WORDS()}); }

#define CUSAN_PLAIN(id, symbol, rule) CUSAN_HOOK(id, symbol, symbol, rule, false, false)
#define CUSAN_ALWAYS(id, symbol, rule) CUSAN_HOOK(id, symbol, symbol, rule, false, true)
#define CUSAN_PTDS(id, symbol, rule) \
  CUSAN_PLAIN(id, symbol, rule) CUSAN_HOOK(id##_ptds, symbol "_ptds", symbol, rule, true, false)
#define CUSAN_PTSZ(id, symbol, rule) \
  CUSAN_PLAIN(id, symbol, rule) CUSAN_HOOK(id##_ptsz, symbol "_ptsz", symbol, rule, true, false)

#define CUSAN_UNWRAP(...) __VA_ARGS__
#define CUSAN_RULE(kind, id, symbol, condition, parameters, ...)                                    \
  namespace {                                                                                       \
  void effect_##id([[maybe_unused]] cusan::Context& cusan CUSAN_UNWRAP parameters) { __VA_ARGS__; } \
  void rule_##id(cusan::Context& cusan) {                                                           \
    if (condition) cusan::hooks::apply(effect_##id, cusan);                                         \
  }                                                                                                 \
  }                                                                                                 \
  CUSAN_##kind(id, symbol, rule_##id)
#define CUSAN_MORE(...) (__VA_OPT__(, ) __VA_ARGS__)

/// The last argument runs if the call succeeds, with its `Context` as `cusan`. `parameters` are the call's first ones.
/// `kind` is PLAIN; PTDS or PTSZ for a function with a twin of that suffix for the per-thread default stream; or
/// ALWAYS.
#define CUSAN_AFTER(kind, name, parameters, ...) \
  CUSAN_RULE(kind, x##name, #name, cusan.forward(), CUSAN_MORE parameters, __VA_ARGS__)
/// The same for a rule that makes the call itself, with `cusan.forward()`.
#define CUSAN_AROUND(kind, name, parameters, ...) \
  CUSAN_RULE(kind, x##name, #name, true, CUSAN_MORE parameters, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
