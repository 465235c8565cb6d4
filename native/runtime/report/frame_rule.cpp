// Reads .eh_frame: DWARF's call frame information, as the Linux Standard Base varies it.
#include "runtime/report/frame_rule.h"

#include <array>
#include <string_view>

namespace cusan {

struct TableBases {
  void* text;
  void* data;
  void* function;
};
extern "C" const void* _Unwind_Find_FDE(void* pc, TableBases* bases);

namespace {

#ifdef __aarch64__
constexpr uint64_t kFramePointer = 29, kStackPointer = 31, kReturnAddress = 30;
#else
constexpr uint64_t kFramePointer = 6, kStackPointer = 7, kReturnAddress = 16;
#endif

struct Bytes {
  const uint8_t* at;
  const uint8_t* end;

  /// An entry of the table, which starts with its length.
  static Bytes entry(const void* start) {
    Bytes bytes{static_cast<const uint8_t*>(start), nullptr};
    const auto length = bytes.fixed<uint32_t>();
    bytes.end = bytes.at + length;
    return bytes;
  }
  template <typename T>
  T fixed() {
    T value;
    __builtin_memcpy(&value, at, sizeof value);
    at += sizeof value;
    return value;
  }
  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      value |= uint64_t{*at & 0x7FU} << (shift % 64);
      if (*at++ < 0x80) return value;
    }
  }
  int64_t signedNumber() {
    const uint8_t* start = at;
    const uint64_t value = number();
    const auto bits = 7 * (at - start);
    return static_cast<int64_t>(bits < 64 && (at[-1] & 0x40) != 0 ? value | (~uint64_t{0} << bits) : value);
  }
  void skipBlock() {
    const uint64_t size = number();
    at += size;
  }
  void skipPointer(uint8_t encoding) {
    constexpr std::array<uint8_t, 8> kSizes = {8, 0, 2, 4, 8};
    if (encoding % 8 == 1) number();
    at += kSizes[encoding % 8];
  }
};

/// Runs an entry's instructions, keeping track of the three registers that a walk needs.
class Machine {
 public:
  FrameRule ruleAt(const void* description, uintptr_t offset) {
    Bytes function = Bytes::entry(description);
    const uint8_t* link = function.at;
    Bytes common = Bytes::entry(link - function.fixed<uint32_t>());
    if (!readHeader(common) || !run(common, offset)) return {FrameRule::Kind::Intricate};
    initial_ = row_;
    function.skipPointer(encoding_);
    function.skipPointer(encoding_);
    function.skipBlock();
    if (!run(function, offset)) return {FrameRule::Kind::Intricate};
    if (row_.returnAddress == kUndefined) return {};
    const bool plain = row_.returnAddress != 0 && row_.returnAddress != kElsewhere && row_.framePointer != kElsewhere;
    if (!plain || (row_.base != kStackPointer && row_.base != kFramePointer)) return {FrameRule::Kind::Intricate};
    return {row_.base == kStackPointer ? FrameRule::Kind::FromStackPointer : FrameRule::Kind::FromFramePointer,
            static_cast<int32_t>(row_.size), static_cast<int32_t>(row_.returnAddress),
            row_.framePointer == kUndefined ? 0 : static_cast<int32_t>(row_.framePointer)};
  }

 private:
  /// No register is saved at an odd offset.
  static constexpr int64_t kUndefined = 1, kElsewhere = 3;
  static constexpr uint64_t kComputed = UINT64_MAX;
  struct Row {
    uint64_t base = kComputed;
    int64_t size = 0;
    int64_t returnAddress = 0;
    int64_t framePointer = 0;
  };

  bool readHeader(Bytes& in) {
    in.at += sizeof(uint32_t) + 1;
    const std::string_view letters = reinterpret_cast<const char*>(in.at);
    in.at += letters.size() + 1;
    codeUnit_ = in.number();
    dataUnit_ = in.signedNumber();
    if (in.number() != kReturnAddress || !letters.starts_with('z')) return false;
    Bytes extra = in;
    in.skipBlock();
    extra.number();
    for (const char letter : letters.substr(1)) {
      if (letter == 'S') return false;
      if (letter == 'R') encoding_ = *extra.at++;
      if (letter == 'L') ++extra.at;
      if (letter == 'P') extra.skipPointer(*extra.at++);
    }
    return true;
  }

  void save(uint64_t reg, int64_t place) {
    if (reg == kReturnAddress) row_.returnAddress = place;
    if (reg == kFramePointer) row_.framePointer = place;
  }
  void restore(uint64_t reg) { save(reg, reg == kReturnAddress ? initial_.returnAddress : initial_.framePointer); }
  int64_t factored(Bytes& in) const { return static_cast<int64_t>(in.number()) * dataUnit_; }

  bool run(Bytes in, uintptr_t offset) {
    while (in.at < in.end && location_ <= offset) {
      const uint8_t code = *in.at++;
      const uint8_t operand = code % 64;
      if (code / 64 == 1) location_ += operand * codeUnit_;
      if (code / 64 == 2) save(operand, factored(in));
      if (code / 64 == 3) restore(operand);
      if (code / 64 == 0 && !runExtended(code, in)) return false;
    }
    return true;
  }

  bool runExtended(uint8_t code, Bytes& in) {
    const bool namesRegister = (code >= 0x05 && code <= 0x09) ||
                               (code >= 0x0c && code <= 0x12 && code != 0x0e && code != 0x0f) ||
                               (code >= 0x14 && code <= 0x16);
    const uint64_t reg = namesRegister ? in.number() : 0;
    // clang-format off
    switch (code) {
      case 0x00: case 0x2d: break;                                                // nop, negate_ra_state
      case 0x02: location_ += in.fixed<uint8_t>() * codeUnit_; break;             // advance_loc1
      case 0x03: location_ += in.fixed<uint16_t>() * codeUnit_; break;            // advance_loc2
      case 0x04: location_ += in.fixed<uint32_t>() * codeUnit_; break;            // advance_loc4
      case 0x05: save(reg, factored(in)); break;                                  // offset_extended
      case 0x06: restore(reg); break;                                             // restore_extended
      case 0x07: save(reg, kUndefined); break;                                    // undefined
      case 0x08: save(reg, 0); break;                                             // same_value
      case 0x09: case 0x14: case 0x15: in.number(); save(reg, kElsewhere); break; // register, val_offset(_sf)
      case 0x0a: if (depth_ == kept_.size()) return false; kept_[depth_++] = row_; break;  // remember_state
      case 0x0b: if (depth_ == 0) return false; row_ = kept_[--depth_]; break;    // restore_state
      case 0x0c: row_.base = reg; [[fallthrough]];                                // def_cfa
      case 0x0e: row_.size = static_cast<int64_t>(in.number()); break;            // def_cfa_offset
      case 0x0d: row_.base = reg; break;                                          // def_cfa_register
      case 0x0f: in.skipBlock(); row_.base = kComputed; break;                    // def_cfa_expression
      case 0x10: case 0x16: in.skipBlock(); save(reg, kElsewhere); break;         // (val_)expression
      case 0x11: save(reg, in.signedNumber() * dataUnit_); break;                 // offset_extended_sf
      case 0x12: row_.base = reg; [[fallthrough]];                                // def_cfa_sf
      case 0x13: row_.size = in.signedNumber() * dataUnit_; break;                // def_cfa_offset_sf
      case 0x2e: in.number(); break;                                              // GNU_args_size
      default: return false;
    }
    // clang-format on
    return true;
  }

  uint64_t codeUnit_ = 1;
  int64_t dataUnit_ = 1;
  uint8_t encoding_ = 0;
  uintptr_t location_ = 0;
  Row row_;
  Row initial_;
  std::array<Row, 4> kept_;
  size_t depth_ = 0;
};

}  // namespace

uintptr_t FrameRule::startOfFunction(uintptr_t pc) {
  TableBases bases{};
  _Unwind_Find_FDE(reinterpret_cast<void*>(pc), &bases);
  return reinterpret_cast<uintptr_t>(bases.function);
}

FrameRule FrameRule::at(uintptr_t pc) {
  TableBases bases{};
  const void* description = _Unwind_Find_FDE(reinterpret_cast<void*>(pc), &bases);
  if (description == nullptr) return {};
  return Machine().ruleAt(description, pc - reinterpret_cast<uintptr_t>(bases.function));
}

}  // namespace cusan
