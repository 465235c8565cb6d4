#ifdef __aarch64__
#include "runtime/host/guards/instruction.h"

namespace cusan::guards {

uintptr_t programCounter(const ucontext_t& context) { return context.uc_mcontext.pc; }

Instruction Instruction::at(const ucontext_t& context, uintptr_t address) {
  constexpr uint32_t kSyndrome = 0x45535201;
  constexpr uint64_t kWriteNotRead = 1 << 6;
  Instruction instruction;
  instruction.pc = programCounter(context);
  instruction.atArgument = address == context.uc_mcontext.regs[0] || address == context.uc_mcontext.regs[1];
  Operand& operand = instruction.operands.add() = {{address, address + 1}};
  // Records follow the registers, each with a tag and its size.
  const auto* record = reinterpret_cast<const uint32_t*>(context.uc_mcontext.__reserved);
  while (record[0] != 0 && record[0] != kSyndrome && record[1] != 0) record += record[1] / sizeof *record;
  instruction.directionKnown = record[0] == kSyndrome;
  if (instruction.directionKnown && (record[2] & kWriteNotRead) != 0) operand.direction = Direction::Write;

  // A plain load or store of one register has its size in its top bits. At a page's start it may have begun earlier.
  const uint32_t code = *reinterpret_cast<const uint32_t*>(instruction.pc);
  if ((code & 0x3A000000) == 0x38000000 && address % 4096 != 0) operand.range.end = address + (1U << (code >> 30));
  const bool atomic = (code & 0x3F200C00) == 0x38200000 || (code & 0x3F000000) == 0x08000000;
  if (atomic && operand.direction == Direction::Write) operand.direction = Direction::Atomic;
  return instruction;
}

// Only a debugger can step here.
void setStepping(ucontext_t&, bool) {}
void finishRepeats(ucontext_t&) {}

}  // namespace cusan::guards
#endif
