#include "runtime/report/callers.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "runtime/report/unwind.h"

namespace cusan {
namespace {

constexpr auto kNvidiaLibraries =
    std::to_array<std::string_view>({"libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse",
                                     "libcutensor", "libnpp", "libnvjpeg", "libnvinfer"});

/// Parts of the mangled names of functions that PyTorch exports. Its allocators' own are hidden, or inlined.
constexpr auto kTorchFunctions = std::to_array<std::pair<std::string_view, Caller>>({
    {"10empty_cuda", Caller::DeviceAllocator},
    {"18empty_strided_cuda", Caller::DeviceAllocator},
    {"17resize_bytes_cuda", Caller::DeviceAllocator},
    {"9empty_cpu", Caller::PinnedAllocator},
    {"17empty_strided_cpu", Caller::PinnedAllocator},
    {"11_pin_memory", Caller::PinnedAllocator},
    {"9CUDAGraph13capture_begin", Caller::CaptureSetUp},
});

Caller callerAt(uintptr_t pc) {
  const Module module = moduleOf(pc);
  if (isNvidiaLibrary(module)) return Caller::NvidiaLibrary;
  if (module.name().starts_with("libc10_cuda")) return Caller::AllocatorsLibrary;
  // CuPy's.
  if (module.name().starts_with("pinned_memory.cpython")) return Caller::PinnedAllocator;
  if (!module.name().starts_with("libtorch_c")) return Caller::Program;
  const std::string_view name = exportedNameAt(module, pc);
  for (const auto& [part, caller] : kTorchFunctions) {
    if (name.starts_with("_ZN2at") && name.find(part) != std::string_view::npos) return caller;
  }
  return Caller::Program;
}

}  // namespace

bool isNvidiaLibrary(const Module& module) {
  return std::ranges::any_of(kNvidiaLibraries, [&](std::string_view it) { return module.name().starts_with(it); });
}

Caller callerOf(const Stack* stack) {
  // Never destroyed: programs call CUDA from static destructors.
  static auto* known = new std::unordered_map<uintptr_t, Caller>;
  // That library answers the program's own query of an event in one call. Its allocator polls from further down.
  constexpr unsigned kDepthOfAllocator = 3;
  unsigned depth = 0;
  for (const uintptr_t pc : stack != nullptr ? stack->pcs : std::span<const uintptr_t>()) {
    const auto [found, added] = known->try_emplace(pc);
    if (added) found->second = callerAt(pc);
    const Caller caller = found->second;
    if (caller == Caller::AllocatorsLibrary && ++depth == kDepthOfAllocator) return Caller::DeviceAllocator;
    if (caller != Caller::AllocatorsLibrary && caller != Caller::Program) return caller;
  }
  return Caller::Program;
}

Caller callerOfPoll() {
  const Stack* stack = Stacks::here();
  const Caller caller = callerOf(stack);
  if (caller != Caller::Program || stack->script == nullptr) return caller;
  // Stacks end at the interpreter, and CuPy's pool reads `Event.done` through it.
  std::array<uintptr_t, 32> room;
  const Stack whole{unwind(room, {})};
  return callerOf(&whole) == Caller::PinnedAllocator ? Caller::PinnedAllocator : Caller::Program;
}

}  // namespace cusan
