// Decodes the moves and the arithmetic that compilers and memcpy use. Any other instruction counts as one byte.
#ifdef __x86_64__
#include <optional>

#include "runtime/host/guards/instruction.h"
#include "runtime/host/guards/pages.h"

namespace cusan::guards {
namespace {

constexpr greg_t kTrapFlag = 1 << 8, kBackwards = 1 << 10;
constexpr greg_t kPageFault = 14, kWriteFault = 2;

/// An instruction up to its opcode.
struct Encoding {
  enum Prefix : uint8_t { None, P66, PF3, PF2 };
  Prefix prefix = None;
  /// 0 for one-byte opcodes, 1 for those after 0F, 2 after 0F 38.
  unsigned map = 0;
  uint8_t opcode = 0;
  bool wide = false, shortOperand = false, locked = false, evex = false, broadcast = false;
  /// It has a mask, a segment or short addresses.
  bool unusual = false;
  unsigned highIndex = 0, highBase = 0;
  unsigned vectorSize = 16;
  /// What follows the opcode.
  const uint8_t* rest;

  explicit Encoding(const uint8_t* at) {
    for (;; ++at) {
      if (*at == 0x66) {
        shortOperand = true;
        if (prefix == None) prefix = P66;
      } else if (*at == 0xF2 || *at == 0xF3) {
        prefix = *at == 0xF3 ? PF3 : PF2;
      } else if (*at == 0xF0) {
        locked = true;
      } else if (*at == 0x64 || *at == 0x65 || *at == 0x67) {
        unusual = true;
      } else if (*at != 0x2E && *at != 0x3E) {
        break;
      }
    }
    at = *at == 0xC4 || *at == 0xC5 || *at == 0x62 ? readVex(at) : readLegacy(at);
    opcode = *at;
    rest = at + 1;
  }

  [[nodiscard]] unsigned wordSize() const { return wide ? 8 : (shortOperand ? 2 : 4); }
  [[nodiscard]] unsigned byteOrWord() const { return opcode % 2 == 0 ? 1 : wordSize(); }
  [[nodiscard]] bool within(uint8_t first, uint8_t last) const { return opcode >= first && opcode <= last; }
  [[nodiscard]] bool among(std::initializer_list<uint8_t> codes) const {
    return std::ranges::find(codes, opcode) != codes.end();
  }
  [[nodiscard]] bool movesString() const { return map == 0 && within(0xA4, 0xA5); }
  [[nodiscard]] bool isString() const { return !unusual && (movesString() || (map == 0 && within(0xAA, 0xAB))); }

 private:
  const uint8_t* readLegacy(const uint8_t* at) {
    if (*at >> 4 == 4) {
      wide = (*at & 8) != 0;
      highIndex = (*at & 2) << 2;
      highBase = (*at++ & 1) << 3;
    }
    if (*at != 0x0F) return at;
    map = at[1] == 0x38 ? 2 : (at[1] == 0x3A ? 3 : 1);
    return at + (map == 1 ? 1 : 2);
  }

  const uint8_t* readVex(const uint8_t* at) {
    const bool brief = *at == 0xC5;
    const uint8_t last = at[brief ? 1 : 2];
    evex = *at == 0x62;
    prefix = static_cast<Prefix>(last & 3);
    vectorSize = 16U << (evex ? (at[3] >> 5) & 3 : (last >> 2) & 1);
    map = brief ? 1 : at[1] & 15;
    if (brief) return at + 2;
    wide = last >= 0x80;
    highIndex = (~at[1] & 0x40) >> 3;
    highBase = (~at[1] & 0x20) >> 2;
    if (!evex) return at + 3;
    unusual = unusual || (at[3] & 7) != 0;
    broadcast = (at[3] & 0x10) != 0;
    return at + 4;
  }
};

/// These give the size of the memory operand, or zero.
unsigned sizeInBasicMap(const Encoding& it) {
  const bool arithmetic = it.opcode < 0x40 && it.opcode % 8 < 4;
  if (arithmetic || it.within(0x80, 0x8B) || it.within(0xD0, 0xD3)) return it.byteOrWord();
  if (it.among({0xC0, 0xC1, 0xC6, 0xC7, 0xF6, 0xF7, 0xFE, 0xFF})) return it.byteOrWord();
  return it.opcode == 0x63 ? 4 : (it.among({0x69, 0x6B}) ? it.wordSize() : 0);
}

unsigned sizeAfter0F(const Encoding& it) {
  const unsigned scalar = it.prefix == Encoding::PF3 ? 4 : (it.prefix == Encoding::PF2 ? 8 : 0);
  if (it.among({0xB6, 0xB7, 0xBE, 0xBF})) return 1 + (it.opcode % 2);
  if (it.among({0xB0, 0xB1, 0xC0, 0xC1})) return it.byteOrWord();
  if (it.within(0x40, 0x4F) || it.among({0xAF, 0xB8, 0xBC, 0xBD, 0xC3})) return it.wordSize();
  if (it.among({0x10, 0x11, 0x51, 0x58, 0x59, 0x5C, 0x5D, 0x5E, 0x5F, 0xC2})) return scalar ? scalar : it.vectorSize;
  if (it.among({0x28, 0x29, 0x2B, 0x54, 0x55, 0x56, 0x57, 0x5B})) return it.vectorSize;
  if (it.among({0x12, 0x13, 0x16, 0x17, 0xD6}) || (it.opcode == 0x7E && scalar != 0)) return 8;
  if (it.among({0x2C, 0x2D, 0x5A})) return scalar;
  if (it.among({0x2E, 0x2F})) return it.prefix == Encoding::P66 ? 8 : 4;
  if (it.among({0x2A, 0x6E, 0x7E})) return it.wide ? 8 : 4;
  const bool packed = it.among({0x6F, 0x7F, 0xD4, 0xD5}) || it.within(0x64, 0x66) || it.within(0x74, 0x76) ||
                      it.within(0xD8, 0xE0) || it.within(0xE7, 0xEF) || it.within(0xF8, 0xFE);
  return packed && it.prefix != Encoding::None ? it.vectorSize : 0;
}

unsigned sizeAfter0F38(const Encoding& it) {
  const bool fused = it.within(0x96, 0xBF) && it.opcode % 16 >= 6 && it.prefix == Encoding::P66;
  if (fused && it.opcode % 16 >= 9 && it.opcode % 2 == 1) return it.wide ? 8 : 4;
  if (fused || it.within(0x38, 0x40)) return it.vectorSize;
  return it.among({0x18, 0x58}) ? 4 : (it.among({0x19, 0x59}) ? 8 : 0);
}

unsigned sizeOf(const Encoding& it) {
  if (it.unusual || it.map > 2) return 0;
  const unsigned size = std::array{sizeInBasicMap, sizeAfter0F, sizeAfter0F38}[it.map](it);
  return it.broadcast && size != 0 ? (it.wide ? 8 : 4) : size;
}

bool isPlainStore(const Encoding& it) {
  if (it.map == 0) return it.among({0x88, 0x89, 0xC6, 0xC7}) || (it.opcode < 0x38 && it.opcode % 8 < 2);
  return it.map == 1 && it.among({0x11, 0x13, 0x17, 0x29, 0x2B, 0x7F, 0xC3, 0xD6, 0xE7});
}

/// Nothing if it counts from the end of the instruction.
std::optional<uintptr_t> addressOf(const Encoding& it, unsigned size, const greg_t* registers) {
  constexpr std::array kByNumber = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  const auto value = [&](unsigned number) { return static_cast<uintptr_t>(registers[kByNumber[number]]); };
  const uint8_t* at = it.rest;
  const unsigned mode = *at >> 6;
  unsigned base = *at++ & 7;
  if (mode == 0 && base == 5) return std::nullopt;
  uintptr_t address = 0;
  if (base == 4) {
    const unsigned index = ((*at >> 3) & 7) | it.highIndex;
    if (index != 4) address = value(index) << (*at >> 6);
    base = *at++ & 7;
  }
  const bool hasBase = mode != 0 || base != 5;
  if (hasBase) address += value(base | it.highBase);
  if (mode == 1) return address + (static_cast<int8_t>(*at) * int64_t{it.evex ? size : 1});
  int32_t displacement = 0;
  if (mode == 2 || !hasBase) __builtin_memcpy(&displacement, at, sizeof displacement);
  return address + displacement;
}

/// Where a string instruction will read or write, from `at` on.
Range stringFrom(greg_t at, const Encoding& it, const greg_t* registers) {
  constexpr uint64_t kLongest = uint64_t{1} << 44;
  const uint64_t count = it.prefix >= Encoding::PF3 ? std::min<uint64_t>(registers[REG_RCX], kLongest) : 1;
  const uint64_t size = count * it.byteOrWord();
  const uintptr_t begin = at - ((registers[REG_EFL] & kBackwards) != 0 ? size - it.byteOrWord() : 0);
  return {begin, begin + size};
}

bool holds(Range range, uintptr_t address) { return address >= range.begin && address < range.end; }

}  // namespace

uintptr_t programCounter(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }

Instruction Instruction::at(const ucontext_t& context, uintptr_t address) {
  const greg_t* registers = context.uc_mcontext.gregs;
  Instruction instruction;
  instruction.pc = programCounter(context);
  instruction.atArgument = std::ranges::count(std::array{registers[REG_RDI], registers[REG_RSI]}, greg_t(address)) > 0;
  // A sandbox's kernel may leave the processor's error code out.
  instruction.directionKnown = registers[REG_TRAPNO] == kPageFault;
  const Encoding it(reinterpret_cast<const uint8_t*>(instruction.pc));
  const bool writes = instruction.directionKnown ? (registers[REG_ERR] & kWriteFault) != 0 : isPlainStore(it);

  if (it.isString()) {
    const Operand to{stringFrom(registers[REG_RDI], it, registers), Direction::Write};
    const Operand from{stringFrom(registers[REG_RSI], it, registers), Direction::Read};
    const bool inSource = it.movesString() && holds(from.range, address) && !(writes && holds(to.range, address));
    instruction.operands.add() = inSource ? from : to;
    if (it.movesString()) instruction.operands.add() = inSource ? to : from;
    return instruction;
  }

  Operand& operand = instruction.operands.add() = {{address, address + 1}};
  if (writes) operand.direction = Direction::Write;
  if (it.locked || (it.map == 0 && it.within(0x86, 0x87))) operand.direction = Direction::Atomic;
  const unsigned size = sizeOf(it);
  if (size == 0) return instruction;
  // An access that crosses into a guarded page faults at that page's start.
  const auto begin = addressOf(it, size, registers);
  if (begin ? holds({*begin, *begin + size}, address) : address % pageSize() != 0) {
    operand.range = {begin.value_or(address), begin.value_or(address) + size};
    operand.vector = !writes && size >= 16;
  }
  return instruction;
}

void setStepping(ucontext_t& context, bool on) {
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = on ? flags | kTrapFlag : flags & ~kTrapFlag;
}

void finishRepeats(ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  const Encoding it(reinterpret_cast<const uint8_t*>(programCounter(context)));
  if (!it.isString() || (registers[REG_EFL] & kBackwards) != 0) return;
  // The last element's pages have just been used, so they are open and exist.
  const uint64_t size = it.byteOrWord();
  const auto room = [&](greg_t at) { return (pageOf(at - 1).end - at) / size; };
  uint64_t count = std::min<uint64_t>(registers[REG_RCX], room(registers[REG_RDI]));
  if (it.movesString()) count = std::min<uint64_t>(count, room(registers[REG_RSI]));
  registers[REG_RCX] -= static_cast<greg_t>(count);
  for (; count > 0; --count) {
    const auto* from = reinterpret_cast<const uint8_t*>(it.movesString() ? registers[REG_RSI] : 0);
    uint64_t element = registers[REG_RAX];
    for (size_t i = 0; from != nullptr && i < size; ++i) reinterpret_cast<volatile uint8_t*>(&element)[i] = from[i];
    for (size_t i = 0; i < size; ++i) reinterpret_cast<volatile uint8_t*>(registers[REG_RDI])[i] = element >> (8 * i);
    registers[REG_RDI] += static_cast<greg_t>(size);
    if (from != nullptr) registers[REG_RSI] += static_cast<greg_t>(size);
  }
}

}  // namespace cusan::guards
#endif
