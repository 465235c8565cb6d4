// What the instruction that faulted was doing. The fault itself tells only of one byte.
#pragma once

#include <ucontext.h>

#include "runtime/engine/memory.h"
#include "runtime/report/text.h"

namespace cusan::guards {

/// Never more bytes than the instruction touches, but perhaps fewer.
struct Operand {
  Range range;
  Direction direction = Direction::Read;
  /// A load of a whole vector. Compilers use those to fetch every other element, and drop the rest.
  bool vector = false;
};

struct Instruction {
  uintptr_t pc = 0;
  /// The one that faulted comes first. A string instruction's reach to the end of its repeats.
  Few<Operand, 2> operands;
  /// Otherwise it is taken for a read, until it faults on a page that may be read.
  bool directionKnown = false;
  /// It faulted just where one of the first two arguments of its function points.
  bool atArgument = false;

  static Instruction at(const ucontext_t& context, uintptr_t address);
};

uintptr_t programCounter(const ucontext_t& context);

#ifdef __x86_64__
inline constexpr bool kCanStep = true;
#else
inline constexpr bool kCanStep = false;
#endif

/// Whether the interrupted code will trap after its next instruction.
void setStepping(ucontext_t& context, bool on);

/// A repeated string instruction traps after each element. This does the rest that lies on the same pages.
void finishRepeats(ucontext_t& context);

}  // namespace cusan::guards
