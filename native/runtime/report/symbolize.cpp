#include "runtime/report/symbolize.h"

#include <algorithm>
#include <cctype>

#include "runtime/report/interned.h"

namespace cusan {
namespace {

using Names = std::initializer_list<std::string_view>;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool containsAny(std::string_view text, Names parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}
bool startsWithAny(std::string_view text, Names starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}
std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// "space::scale" of "void space::scale<float>(float*)".
std::string_view qualifiedName(std::string_view function) {
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  if (const size_t at = function.find(kUnnamed); at <= function.find_first_of("<(") && at != std::string_view::npos) {
    if (at == 0 || function[at - 1] == ' ') function.remove_prefix(at + kUnnamed.size());
  }
  function = function.substr(0, function.find_first_of("<("));
  return function.substr(function.rfind(' ') + 1);
}

bool isCamel(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() && std::isupper(name[prefix.size()]) != 0;
}

/// The function of the runtime API that a frame is in, if any. A user's `cudaCheck` has a file or a C++ name.
std::string_view runtimeCallOf(const Frame& frame) {
  std::string_view name = qualifiedName(frame.function);
  if (name.starts_with("__cudaLaunchKernel")) return "cudaLaunchKernel";
  const bool toolkits = frame.file.empty() ? name == frame.function || frame.function.starts_with("cudaError ")
                                           : startsWithAny(baseName(frame.file), {"cuda_runtime", "cudart"});
  if (!isCamel(name, "cuda") || !(toolkits || baseName(frame.module).starts_with("libcudart"))) return {};
  return name.substr(0, name.find_first_of("_@."));
}

/// Whether a frame is this runtime's, the driver's, cudart's or a launch stub's.
bool isPlumbing(const Frame& frame) {
  const std::string_view name = qualifiedName(frame.function);
  return startsWithAny(baseName(frame.module), {"libCusan", "libcuda.so", "libcudart"}) ||
         startsWithAny(name, {"cusan::", "_ZN5cusan", "__cusan", "libcudart_static_", "cudart::", "__cuda"}) ||
         contains(frame.function, "__device_stub_") ||
         (isCamel(name, "cu") && name == frame.function && frame.file.empty()) || !runtimeCallOf(frame).empty();
}

/// nvcc also makes a host function with the kernel's own name and line, which calls the stub. The stub's name holds
/// the kernel's, mangled.
bool isKernelsDouble(const Frame& frame, std::string_view stub) {
  std::string_view name = qualifiedName(frame.function);
  name = name.substr(name.rfind(':') + 1);
  return !name.empty() && contains(stub, Words() << name.size() << name);
}

/// Calls `visit(frame, plumbing)` for each native frame, innermost first.
void walk(const Stack& stack, auto visit) {
  symbols::prepare(stack.pcs);
  std::string_view stub;
  for (const uintptr_t pc : stack.pcs) {
    for (const Frame& frame : symbols::at(pc)) {
      const bool plumbing = isPlumbing(frame);
      visit(frame, plumbing || isKernelsDouble(frame, stub));
      if (!plumbing) stub = {};
      if (contains(frame.function, "__device_stub__Z")) stub = frame.function;
    }
  }
}

/// What binds an extension to Python, compiled into it from the frameworks' headers.
bool isBinding(const Frame& frame) {
  return containsAny(frame.file, {"/torch/include/", "/pybind11/", "/nanobind/", "/include/c++/"}) ||
         startsWithAny(qualifiedName(frame.function), {"pybind11::", "nanobind::", "c10::", "at::", "torch::"});
}

}  // namespace

bool isLibraryModule(std::string_view path) {
  return containsAny(
             path, {"-packages/torch/", "-packages/nvidia/", "-packages/triton/", "-packages/cupy", "-packages/jaxlib/",
                    "-packages/jax_plugins/", "-packages/numpy", "-packages/cuda/", "/lib-dynload/"}) ||
         startsWithAny(baseName(path),
                       {"python3",     "libpython",  "libtorch",      "libc10",      "__triton_launcher",
                        "cuda_utils.", "libCusan",   "libcuda.so",    "libcudart",   "libcublas",
                        "libcudnn",    "libcufft",   "libcurand",     "libcusolver", "libcusparse",
                        "libnccl",     "libnvidia-", "libsanitizer-", "libc.so",     "libpthread",
                        "libstdc++",   "libgomp",    "libomp",        "libiomp",     "libffi"});
}

void showFrames(const ReportStack& stack, ShownFrames& shown) {
  const auto show = [&](const Frame& frame) {
    if (!shown.full()) shown.add() = frame;
  };
  for (const Frame& frame : stack.frames) show(frame);
  if (stack.captured == nullptr) return;
  const Script* script = stack.captured->script;
  if (script != nullptr) {
    for (const ScriptFrame* frame : script->frames) {
      // The thirty frames that lead to a test are the same for all.
      if (shown.size() > 0 && contains(frame->file, "/_pytest/")) break;
      show({frame->function, frame->file, frame->line, 0, {}, 0});
    }
  }
  walk(*stack.captured, [&](const Frame& frame, bool plumbing) {
    if (!plumbing && (script == nullptr || !(isLibraryModule(frame.module) || isBinding(frame)))) show(frame);
  });
}

const char* callNameOf(const Stack& stack, const char* driverName) {
  std::string_view name;
  bool reachedProgram = false;
  walk(stack, [&](const Frame& frame, bool plumbing) {
    // The outermost is the one that the program wrote: the header's cudaMallocHost calls cudaHostAlloc.
    if (plumbing && !reachedProgram && !runtimeCallOf(frame).empty()) name = runtimeCallOf(frame);
    reachedProgram = reachedProgram || (!plumbing && !name.empty());
  });
  return name.empty() ? driverName : lastingText(name).data();
}

}  // namespace cusan
