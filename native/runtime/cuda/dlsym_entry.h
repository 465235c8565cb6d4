// Defines dlsym, which jumps to the function that `cusanChooseDlsym(library, name)` gives. One file of a library
// includes this.
#pragma once

// What RTLD_NEXT and RTLD_DEFAULT find depends on the return address, which must stay the caller's. No compiler
// promises a tail call.
#if defined(__x86_64__)
#define CUSAN_CHOOSE_AND_JUMP \
  "endbr64; push %rdi; push %rsi; push %rsi; call cusanChooseDlsym; pop %rsi; pop %rsi; pop %rdi; jmp *%rax\n"
#elif defined(__aarch64__)
#define CUSAN_CHOOSE_AND_JUMP                                                                     \
  "hint #34; stp x29, x30, [sp, #-32]!; stp x0, x1, [sp, #16]; bl cusanChooseDlsym; mov x16, x0;" \
  "ldp x0, x1, [sp, #16]; ldp x29, x30, [sp], #32; br x16\n"
#endif
__asm__(".pushsection .text; .globl dlsym; .type dlsym, %function; dlsym:\n" CUSAN_CHOOSE_AND_JUMP
        ".size dlsym, . - dlsym; .popsection");
