// How values and control flow through a function. Registers are told apart by name alone, wherever they are written.
#pragma once

#include <unordered_map>

#include "runtime/patched/module.h"

namespace cusan::patched {

class Flow {
 public:
  using Lines = std::vector<size_t>;

  explicit Flow(const Function& function);

  [[nodiscard]] const ptx::Statement& at(size_t line) const { return function_.lines[line].statement; }
  [[nodiscard]] uint32_t scopeAt(size_t line) const { return function_.lines[line].scope; }
  /// The registers that a line writes.
  [[nodiscard]] ptx::Texts resultsOf(size_t line) const;
  [[nodiscard]] const Lines& writersOf(Text name) const { return find(writers_, name); }
  [[nodiscard]] const Lines& readersOf(Text name) const { return find(readers_, name); }
  /// Those of them that may read what this line has written.
  [[nodiscard]] Lines readersAfter(size_t writer, Text name) const;
  /// Whether a line between the two writes the register.
  [[nodiscard]] bool changesBetween(Text name, size_t first, size_t last) const;

  /// The lines that may run next.
  [[nodiscard]] Lines successorsOf(size_t line) const;
  /// Whether control may enter or leave a straight run here.
  [[nodiscard]] bool partsBlocks(size_t line) const;
  [[nodiscard]] bool isInLoop(size_t line) const;

  /// Whether a line's result soon decides a branch, as that of a flag does.
  [[nodiscard]] bool steers(size_t line, unsigned depth = 6) const;
  /// The register or variable that a value is a plain copy of.
  [[nodiscard]] Text originOf(Text name) const;
  /// The variable that an address is computed from, or nothing.
  [[nodiscard]] Text variableBehind(Text name, const Module& module, unsigned depth = 6) const;

 private:
  using ByName = std::unordered_map<Text, Lines>;

  static const Lines& find(const ByName& all, Text name);

  const Function& function_;
  ByName writers_;
  ByName readers_;
  /// Whether some branch leads to each line.
  std::vector<bool> isTarget_;
};

/// Whether all that a statement does is to compute registers from the same thread's registers.
bool onlyComputes(const ptx::Statement& statement);

}  // namespace cusan::patched
