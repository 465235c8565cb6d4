#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cusan {

struct ScriptFrame {
  std::string_view file;
  std::string_view function;
  uint32_t line = 0;
};

/// Python's frames, innermost first.
struct Script {
  std::span<const ScriptFrame* const> frames;
};

struct Stack {
  static constexpr size_t kDepth = 64;

  /// Return addresses, innermost first. With a script, only those that lie inside its innermost call.
  std::span<const uintptr_t> pcs;
  /// Null outside Python.
  const Script* script = nullptr;
};

/// Keeps each stack once, for as long as the process lasts, so equal stacks are equal pointers. For any thread, with
/// or without Python's lock. None returns null: when the table is full, all new stacks are one empty stack.
class Stacks {
 public:
  /// The calling thread's. A thread of PyTorch's autograd engine also has the script that waits for it.
  static const Stack* here();
  /// Python's frames alone if there are some, which is cheaper. Otherwise `here()`.
  static const Stack* scriptHere();
  /// In a signal handler: that of the code which was interrupted at `pc`.
  static const Stack* interruptedAt(uintptr_t pc);
};

/// The call of CUDA's runtime API through which the program reached the driver, such as "cudaMemcpyAsync", or else
/// `driverName`. It lasts as long as the process. This symbolizes the stack, so it is for reports only.
const char* callNameOf(const Stack& stack, const char* driverName);

}  // namespace cusan
