#include "runtime/host/guards/spare_stack.h"

#include <array>
#include <cerrno>
#include <mutex>

#include "runtime/common/lock.h"
#include "runtime/host/guards/signals.h"

extern "C" [[gnu::visibility("hidden")]] void __cusan_call_on_stack(void* context, void (*body)(void*), void* top);

asm(R"(
  .pushsection .text
  .p2align 4
  .globl __cusan_call_on_stack
  .hidden __cusan_call_on_stack
  .type __cusan_call_on_stack, %function
__cusan_call_on_stack:
  .cfi_startproc
)"
#ifdef __aarch64__
    R"(
  stp x29, x30, [sp, -16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
)"
#else
    R"(
  push %rbp
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  mov %rdx, %rsp
  call *%rsi
  leave
)"
#endif
    R"(
  ret
  .cfi_endproc
  .size __cusan_call_on_stack, . - __cusan_call_on_stack
  .popsection
)");

namespace cusan::guards {
namespace {

constinit SilentLock stackLock;
alignas(16) std::array<char, 512 << 10> stack;

}  // namespace

void runOnSpareStack(void (*body)(void*), void* context) {
  const int error = errno;
  const signals::Mask before = signals::setMask(signals::kAllButFaults);
  {
    const std::scoped_lock hold(stackLock);
    __cusan_call_on_stack(context, body, stack.data() + stack.size());
  }
  signals::setMask(before);
  errno = error;
}

}  // namespace cusan::guards
