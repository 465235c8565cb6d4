// The CUDA runtime's functions are intercepted with the linker's --wrap, which works for a static and a shared
// cudart and for objects that nvcc compiled. This folder is linked into each program and shared library, so each
// reaches its own cudart. The build derives the linker's flags from the __wrap_ symbols: defining one is enough.
#pragma once

#include <cuda_runtime_api.h>

#include "runtime/engine/call.h"

namespace cusan {

/// What an effect sees of the call that has just succeeded.
struct Context {
  Call& call;
  Origin origin;
  bool perThreadDefault;

  Detector* operator->() const { return &call.detector(); }
  [[nodiscard]] StreamHandle stream(cudaStream_t handle = nullptr) const {
    return streamHandle(reinterpret_cast<uintptr_t>(handle), perThreadDefault);
  }
};

inline Launch launchOf(const void* hostStub, dim3 grid, dim3 block, void* const* arguments) {
  return {hostStub, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments};
}

inline std::span<const Handle> handlesOf(const cudaGraphNode_t* nodes, size_t count) {
  return {reinterpret_cast<const Handle*>(nodes), count};
}

/// Keeps the run from passing as clean if the error means that the GPU does no more work.
void callFailed(const char* call, cudaError_t error);

/// Makes a call of our own, whose error the program must not see.
bool succeedsQuietly(auto call) {
  const bool hadError = cudaPeekAtLastError() != cudaSuccess;
  if (call() == cudaSuccess) return true;
  if (!hadError) cudaGetLastError();
  return false;
}

}  // namespace cusan

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and lists.
/// Takes the parentheses off a list.
#define CUSAN_LIST(...) __VA_ARGS__

/// `before` is a statement that precedes the call.
#define CUSAN_WRAP_AROUND(symbol, name, perThreadDefault, parameters, before, arguments, ...)                 \
  extern "C" cudaError_t __real_##symbol parameters;                                                          \
  extern "C" cudaError_t __wrap_##symbol parameters {                                                         \
    cusan::Call call;                                                                                         \
    before;                                                                                                   \
    const cudaError_t result = __real_##symbol arguments;                                                     \
    [[maybe_unused]] const cusan::Context cusan{call, {#name, __builtin_frame_address(0)}, perThreadDefault}; \
    if (result != cudaSuccess) cusan::callFailed(#name, result);                                              \
    if (result == cudaSuccess) __VA_ARGS__;                                                                   \
    return result;                                                                                            \
  }

#define CUSAN_WRAP_SYMBOL(symbol, name, perThreadDefault, parameters, arguments, ...) \
  CUSAN_WRAP_AROUND(symbol, name, perThreadDefault, parameters, , arguments, __VA_ARGS__)

/// Intercepts `name`. The last argument runs if the call succeeds, with its `Context` as `cusan`.
#define CUSAN_WRAP(name, parameters, arguments, ...) \
  CUSAN_WRAP_SYMBOL(name, name, false, parameters, arguments, __VA_ARGS__)

/// The same for a function that has a twin, ending in `suffix`, for the per-thread default stream.
#define CUSAN_WRAP_TWINS(name, suffix, parameters, arguments, ...) \
  CUSAN_WRAP(name, parameters, arguments, __VA_ARGS__)             \
  CUSAN_WRAP_SYMBOL(name##suffix, name, true, parameters, arguments, __VA_ARGS__)

/// Intercepts a call that gives back a handle or an address. `before` runs first, with its `Context` as `cusan`: by the
/// time the call returns, CUDA may have handed the same value to another thread.
#define CUSAN_WRAP_RELEASE(name, parameters, arguments, before, ...)  \
  extern "C" cudaError_t __real_##name parameters;                    \
  extern "C" cudaError_t __wrap_##name parameters {                   \
    const cusan::Origin origin{#name, __builtin_frame_address(0)};    \
    {                                                                 \
      cusan::Call call(cusan::Call::Counted::No);                     \
      const cusan::Context cusan{call, origin, false};                \
      before;                                                         \
    }                                                                 \
    cusan::Call call;                                                 \
    const cudaError_t result = __real_##name arguments;               \
    [[maybe_unused]] const cusan::Context cusan{call, origin, false}; \
    if (result != cudaSuccess) cusan::callFailed(#name, result);      \
    if (result == cudaSuccess) {                                      \
      __VA_ARGS__;                                                    \
    }                                                                 \
    return result;                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
