// A translation unit of PTX, parted into its declarations, functions and statements.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/patched/images.h"
#include "runtime/ptx/statement.h"

namespace cusan::patched {

using ptx::Text;

/// An instruction, a directive, a label or a brace.
struct Line {
  /// As it stands, with its semicolon.
  Text text;
  /// Has no opcode unless it is an instruction.
  ptx::Statement statement;
  uint32_t scope;
  const Location* location;
};

/// What stands before a function's body, or a `.callprototype`.
struct Heading {
  /// From the name on, these are the whole text.
  Text beforeName;
  Text name;
  Text parameters;
  Text attributes;

  static Heading of(Text text);
};

/// Registers and labels belong to the braces that they stand in.
struct Scope {
  uint32_t parent;
  /// The bits of each register, where `%r<` stands for all of `%r<9>`.
  std::map<Text, uint32_t> registers{};
  std::map<Text, size_t> labels{};
};

struct Function {
  Heading heading;
  bool isKernel = false;
  /// Empty for a declaration.
  std::vector<Line> lines{};
  std::vector<Scope> scopes{};

  /// 1 for a predicate, and 0 for what is no register.
  [[nodiscard]] uint32_t bitsOf(Text name, const Line& user) const;
  /// Past the last line if there is no such label.
  [[nodiscard]] size_t lineOf(Text label, const Line& user) const;
};

/// A function, or else any other declaration.
struct Item {
  Text text;
  std::optional<Function> function;
};

class Module {
 public:
  Module(Unit unit, Locations& locations);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Text version;
  Target target;
  /// Without the sections and directives for debuggers.
  std::vector<Item> items;
  /// `global`, `shared`, `const` or `local`, by each variable's name.
  std::map<Text, Text> variables;
  /// The files that its code comes from.
  std::vector<const std::string*> files;
  /// False if it ends in the middle of something.
  bool isWhole = true;

 private:
  class Parser;

  std::string text_;
};

/// The registers, variables, functions and labels in an operand.
ptx::Texts namesIn(Text operand);

}  // namespace cusan::patched
