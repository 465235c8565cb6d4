// A CUDA driver for machines with no GPU, loaded as libcuda.so.1. Plain copies happen at once and kernels never run:
// the stream detector judges by the order of calls, so it needs neither.
#pragma once

#include <cuda.h>

#include <string_view>

#include "launch.h"

struct CUctx_st {
  CUdevice device;
};

/// Makes a function known to cuGetProcAddress.
struct Entry {
  Entry(std::string_view name, void* function);
};

/// Runs the host functions that are queued.
CUresult drain();

CUcontext currentContext();

/// `handle` is a function or a kernel.
StandInLaunch describeLaunch(void* handle, unsigned blocks, unsigned threads, void** arguments);

template <typename Slot, typename Value>
CUresult give(Slot* slot, const Value& value) {
  if (slot != nullptr) *slot = value;
  return CUDA_SUCCESS;
}

#define DEFINE(name, parameters, ...)                         \
  extern "C" CUresult name parameters { return __VA_ARGS__; } \
  static const Entry name##Entry(#name, reinterpret_cast<void*>(name));
#define DEFINE_TWINS(name, suffix, parameters, ...) \
  DEFINE(name, parameters, __VA_ARGS__) DEFINE(name##suffix, parameters, __VA_ARGS__)
