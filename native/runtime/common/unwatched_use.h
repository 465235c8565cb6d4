// No patch sees what a kernel does to `__constant__` memory, textures and surfaces, or through a tensor map. But its
// code says where it may do so. The pass reads that from the source, and the runtime from PTX or machine code.
#pragma once

#include <istream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "runtime/engine/memory.h"

namespace cusan {

struct UnwatchedUse {
  enum class Of : uint8_t {
    Constant,
    Texture,
    Surface,
    TensorMap,
    /// It launches a graph, or a kernel that it does not name.
    Anything,
    /// It calls `malloc`, which orders a block's new use after the old where no patch sees it.
    Heap,
  };
  /// From the least certain to the most.
  enum class Happens : uint8_t {
    Perhaps,
    /// No thread writes global memory without it.
    BeforeWrites,
    /// No thread ends without it.
    Always,
  };

  Of of = Of::Constant;
  Direction direction = Direction::Read;
  /// A constant's mangled name.
  std::string variable{};
  /// Of a constant. They may reach past its end.
  Range bytes{0, UINT32_MAX};
  /// A handle stands at `offset` from the start of this parameter. Without one, it may be any handle.
  std::optional<uint32_t> parameter{};
  uint64_t offset = 0;
  Happens happens = Happens::Perhaps;

  bool operator==(const UnwatchedUse&) const = default;

  /// `name` is a PTX opcode with its qualifiers, or what follows `llvm.nvvm.` in an intrinsic's.
  static std::optional<UnwatchedUse> ofInstruction(std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (name.starts_with("tex.") || name.starts_with("tld4.")) return {{Of::Texture}};
    if (name.starts_with("suld.")) return {{Of::Surface}};
    if (name.starts_with("sust.")) return {{Of::Surface, Direction::Write}};
    if (name.starts_with("sured.")) return {{Of::Surface, Direction::Atomic}};
    if (!name.starts_with("cp.") || !has(".tensor.") || has(".prefetch")) return std::nullopt;
    return {{Of::TensorMap, has("mbarrier") || has(".g2s") ? Direction::Read : Direction::Write}};
  }

  [[nodiscard]] bool hasHandle() const { return of == Of::Texture || of == Of::Surface; }
};

/// For the pass's notes, of any use but a constant's.
inline std::ostream& operator<<(std::ostream& out, const UnwatchedUse& use) {
  return out << static_cast<int>(use.of) << ' ' << static_cast<int>(use.direction) << ' '
             << static_cast<int>(use.happens) << ' ' << (use.parameter ? *use.parameter + 1 : 0) << ' ' << use.offset;
}

inline std::istream& operator>>(std::istream& in, UnwatchedUse& use) {
  uint32_t of = 0;
  uint32_t direction = 0;
  uint32_t happens = 0;
  uint32_t argument = 0;
  in >> of >> direction >> happens >> argument >> use.offset;
  use.of = static_cast<UnwatchedUse::Of>(of);
  use.direction = static_cast<Direction>(direction);
  use.happens = static_cast<UnwatchedUse::Happens>(happens);
  if (argument != 0) use.parameter = argument - 1;
  return in;
}

}  // namespace cusan
