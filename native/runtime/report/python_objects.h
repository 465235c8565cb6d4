// CPython's structures, as far as a stack needs them. The offsets are those of 64-bit builds with the usual lock.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/common/peek.h"
#include "runtime/report/interned.h"
#include "runtime/report/stack.h"
#include "runtime/report/text.h"

namespace cusan::python {

/// A field that a version lacks is -1.
struct Layout {
  int minor;
  /// In a thread's state, its innermost frame, or a record of the C stack's that holds that at `inRecord`.
  int top, inRecord;
  /// In a frame.
  int caller, code, instruction, owner;
  /// In a code object.
  int file, name, firstLine, lines, bytecode, serial;
  /// Where a string's letters start, if they are ASCII and otherwise.
  int ascii, wide;
};

// clang-format off
inline constexpr std::array<Layout, 5> kLayouts = {{
    {10, 24, -1, 24, 32, 96, -1, 104, 112, 40, 120,  -1, -1, 48, 72},
    {11, 56,  8, 48, 32, 56, 69, 112, 120, 72, 136, 184, -1, 48, 72},
    {12, 56,  0,  8,  0, 56, 70, 112, 120, 68, 136, 192, 92, 40, 56},
    {13, 72, -1,  8,  0, 56, 70, 112, 120, 68, 136, 200, 92, 40, 56},
    {14, 72, -1,  8,  0, 56, 74, 112, 120, 68, 136, 208, 92, 40, 56},
}};
// clang-format on

/// The calling thread's frames stand still, and keep alive all that they point to.
struct OwnMemory {
  static void copy(void* to, uintptr_t from, size_t size) {
    __builtin_memcpy(to, reinterpret_cast<const void*>(from), size);
  }
};

/// Another thread's may be freed as they are read. What is gone reads as zeros.
struct OthersMemory {
  pid_t process = getpid();

  void copy(void* to, uintptr_t from, size_t size) const {
    if (!peek(process, to, from, size)) std::fill_n(static_cast<char*>(to), size, 0);
  }
};

template <typename Memory>
class Objects {
 public:
  /// One frame. `code` is zero for those that the interpreter puts in for itself.
  struct Place {
    uintptr_t caller;
    uintptr_t code;
    /// In instructions of two bytes. Negative before the first.
    int64_t offset;
  };

  explicit Objects(const Layout& layout) : is_(layout) {}

  [[nodiscard]] uintptr_t nextThread(uintptr_t thread) const { return read<uintptr_t>(thread + kNextThread); }

  [[nodiscard]] uintptr_t topFrame(uintptr_t thread) const {
    const auto top = read<uintptr_t>(thread + is_.top);
    return is_.inRecord < 0 || top == 0 ? top : read<uintptr_t>(top + is_.inRecord);
  }

  [[nodiscard]] Place placeOf(uintptr_t frame) const {
    constexpr uint8_t kFirstShimOwner = 3;
    constexpr uintptr_t kTagBits = 3;
    const auto caller = read<uintptr_t>(frame + is_.caller);
    if (is_.owner >= 0 && read<uint8_t>(frame + is_.owner) >= kFirstShimOwner) return {caller, 0, 0};
    const uintptr_t code = read<uintptr_t>(frame + is_.code) & ~kTagBits;
    if (is_.bytecode < 0) return {caller, code, read<int32_t>(frame + is_.instruction)};
    return {caller, code, static_cast<int64_t>(read<uintptr_t>(frame + is_.instruction) - code - is_.bytecode) / 2};
  }

  [[nodiscard]] uintptr_t typeOf(uintptr_t object) const { return read<uintptr_t>(object + kType); }

  /// Tells a code object from the others that have had its address.
  [[nodiscard]] uint64_t identityOf(uintptr_t code) const {
    if (const uint32_t serial = is_.serial < 0 ? 0 : read<uint32_t>(code + is_.serial)) return mix(code, serial);
    uint64_t hash = mix(code, read<uint32_t>(code + is_.firstLine));
    hash = mixEnd(hash, lettersOf(read<uintptr_t>(code + is_.file)));
    hash = mixEnd(hash, lettersOf(read<uintptr_t>(code + is_.name)));
    return mixEnd(hash, lineTableOf(code));
  }

  [[nodiscard]] ScriptFrame describe(Place place) const {
    return {textOf(read<uintptr_t>(place.code + is_.file)), textOf(read<uintptr_t>(place.code + is_.name)),
            static_cast<uint32_t>(std::max<int64_t>(0, lineOf(place)))};
  }

 private:
  static constexpr int kType = 8, kSize = 16, kStringState = 32, kBytes = 32, kNextThread = 8;
  static constexpr size_t kLongest = 1 << 22;

  /// An array in the interpreter's memory, read from its start a piece at a time.
  struct Units {
    uintptr_t at = 0;
    size_t bytes = 0;
    size_t width = 1;
  };
  class Reader {
   public:
    Reader(const Memory& memory, Units units) : memory_(memory), rest_(units) {}
    [[nodiscard]] bool done() const { return next_ == size_ && rest_.bytes == 0; }
    uint32_t byte() {
      if (done()) return 0;
      if (next_ == size_) {
        size_ = std::min(rest_.bytes, piece_.size());
        memory_.copy(piece_.data(), rest_.at, size_);
        rest_ = {rest_.at + size_, rest_.bytes - size_};
        next_ = 0;
      }
      return piece_[next_++];
    }
    /// Six bits to a byte, with the sign in the lowest.
    int64_t signedNumber() {
      uint64_t value = 0;
      for (uint32_t shift = 0, part = 64; (part & 64) != 0 && shift < 36; shift += 6) {
        part = byte();
        value |= uint64_t{part & 63} << shift;
      }
      return (value & 1) != 0 ? -static_cast<int64_t>(value >> 1) : static_cast<int64_t>(value >> 1);
    }

   private:
    const Memory& memory_;
    Units rest_;
    std::array<uint8_t, 256> piece_;
    size_t next_ = 0;
    size_t size_ = 0;
  };

  template <typename T>
  [[nodiscard]] T read(uintptr_t address) const {
    T value;
    memory_.copy(&value, address, sizeof value);
    return value;
  }

  [[nodiscard]] Units lettersOf(uintptr_t string) const {
    constexpr uint8_t kCompact = 32, kAscii = 64;
    const auto state = read<uint8_t>(string + kStringState);
    if ((state & kCompact) == 0) return {};
    const size_t width = (state >> 2) & 7;
    const size_t length = std::min<size_t>(read<size_t>(string + kSize), kLongest);
    return {string + ((state & kAscii) != 0 ? is_.ascii : is_.wide), length * width, width};
  }

  [[nodiscard]] Units lineTableOf(uintptr_t code) const {
    const auto table = read<uintptr_t>(code + is_.lines);
    return {table + kBytes, std::min(read<size_t>(table + kSize), kLongest)};
  }

  /// The size and the last bytes, which is where paths differ.
  [[nodiscard]] uint64_t mixEnd(uint64_t hash, Units units) const {
    std::array<char, 64> end;
    const size_t size = std::min(units.bytes, end.size());
    memory_.copy(end.data(), units.at + units.bytes - size, size);
    return mix(hash + units.bytes, std::string_view(end.data(), size));
  }

  /// As UTF-8.
  [[nodiscard]] std::string_view textOf(uintptr_t string) const {
    const Units letters = lettersOf(string);
    Text<1024> text;
    const auto put = [&](uint32_t byte) { text << std::string_view(std::array{static_cast<char>(byte)}.data(), 1); };
    for (Reader in(memory_, letters); !in.done() && !text.full();) {
      uint32_t letter = 0;
      for (size_t i = 0; i < std::min<size_t>(letters.width, 4); ++i) letter |= in.byte() << (8 * i);
      if (letter >= 0xD800 && letter < 0xE000) letter = 0xFFFD;
      const int more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
      put(more == 0 ? letter : (0xFF80U >> more) | (letter >> (6 * more)));
      for (int i = more - 1; i >= 0; --i) put(0x80 | ((letter >> (6 * i)) & 63));
    }
    return lastingText(text);
  }

  /// Each entry of the table covers some instructions, and moves the line.
  [[nodiscard]] int64_t lineOf(Place place) const {
    int64_t line = read<int32_t>(place.code + is_.firstLine);
    Reader in(memory_, lineTableOf(place.code));
    for (int64_t covered = 0; covered <= 2 * place.offset && !in.done();) {
      const uint32_t first = in.byte();
      if (is_.minor == 10) {
        covered += first;
        if (const auto step = static_cast<int8_t>(in.byte()); step != INT8_MIN) line += step;
      } else if (first >= 128) {
        // The other bytes are columns.
        covered += int64_t{2} * ((first & 7) + 1);
        const uint32_t form = (first >> 3) & 15;
        if (form == 13 || form == 14) line += in.signedNumber();
        if (form == 11 || form == 12) line += form - 10;
      }
    }
    return line;
  }

  const Layout& is_;
  Memory memory_;
};

}  // namespace cusan::python
