// The syntax of PTX's statements. The pass reads inline assembly by it, and the runtime whole modules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cusan::ptx {

using Text = std::string_view;
using Texts = std::vector<Text>;
using Names = std::initializer_list<Text>;

/// Such as `again: @!p ld.acquire.gpu.v2.u32 {a, b}, [c+8]`.
struct Statement {
  Texts labels;
  /// Such as `!p`, or empty.
  Text predicate;
  /// Empty for a directive, and where there are only labels.
  Text opcode;
  Texts qualifiers;
  Texts operands;

  [[nodiscard]] Text name() const { return opcode.substr(0, opcode.find('.')); }
  [[nodiscard]] bool is(Names names) const;
  /// `shared` also matches `shared::cluster`.
  [[nodiscard]] bool has(Names names) const;
  /// Empty if it has fewer.
  [[nodiscard]] Text operand(size_t index) const { return index < operands.size() ? operands[index] : ""; }
  /// The operands in brackets.
  [[nodiscard]] Texts addresses() const;
  /// The shared and global state spaces that it names, in order.
  [[nodiscard]] Texts spaces() const;
  /// Its types, such as `u32`, in order.
  [[nodiscard]] Texts types() const;
  /// The bytes that a load or store moves, or 0.
  [[nodiscard]] uint32_t size() const;
  /// The number after `letter` in a qualifier such as `m64n128k16` or `x4`, or 0.
  [[nodiscard]] uint32_t dimension(char letter) const;
  /// Whether its first operand is a result that has this register.
  [[nodiscard]] bool writes(Text reg) const;
};

/// `text` has no comments and no semicolon. The statement refers to it.
Statement parseStatement(Text text);

/// 32 for `u32`, `tf32` and `f16x2`, 1 for `pred`, and 0 for what is no type.
uint32_t bitsOf(Text type);

/// The items between commas, of a list that may stand in brackets or braces.
Texts itemsOf(Text list);

Text trim(Text text);

}  // namespace cusan::ptx
