#include "runtime/ptx/statement.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cusan::ptx {
namespace {

constexpr Text kBlank = " \t\r\n";

void skip(Text& text, Text letters) { text.remove_prefix(std::min(text.find_first_not_of(letters), text.size())); }

/// Takes letters, digits and `others` from the front.
Text takeWord(Text& text, Text others) {
  const auto* end = std::ranges::find_if_not(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || others.find(letter) != Text::npos;
  });
  const Text word(text.begin(), end);
  text.remove_prefix(word.size());
  return word;
}

Texts splitAt(char separator, Text text) {
  Texts items;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (text[at] != separator || depth > 0) continue;
    items.push_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  if (!trim(text.substr(start)).empty()) items.push_back(trim(text.substr(start)));
  return items;
}

bool isAmong(Names names, Text text) { return std::ranges::find(names, text) != names.end(); }

Texts those(const Texts& all, bool (*wanted)(Text)) {
  Texts found;
  std::ranges::copy_if(all, std::back_inserter(found), wanted);
  return found;
}

}  // namespace

Text trim(Text text) {
  skip(text, kBlank);
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

Statement parseStatement(Text text) {
  constexpr Text kInNames = "_$%";
  Statement statement;
  for (;;) {
    skip(text, " \t\r\n{}");
    Text rest = text;
    const Text name = takeWord(rest, kInNames);
    skip(rest, kBlank);
    if (name.empty() || !rest.starts_with(':')) break;
    statement.labels.push_back(name);
    text = rest.substr(1);
  }
  if (text.starts_with('@')) {
    const Text start = text.substr(1);
    skip(text, "@! \t");
    takeWord(text, kInNames);
    statement.predicate = trim(start.substr(0, start.size() - text.size()));
    skip(text, kBlank);
  }
  if (text.empty() || text.starts_with('.')) return statement;
  statement.opcode = takeWord(text, "_.:");
  statement.qualifiers = splitAt('.', statement.opcode);
  if (!statement.qualifiers.empty()) statement.qualifiers.erase(statement.qualifiers.begin());
  statement.operands = splitAt(',', text);
  return statement;
}

uint32_t bitsOf(Text type) {
  if (type == "pred") return 1;
  const uint32_t count = type.ends_with("x2") ? 2 : 1;
  if (count == 2) type.remove_suffix(2);
  const Text letters = type.substr(0, type.find_first_of("0123456789"));
  uint32_t bits = 0;
  const char* end = std::from_chars(type.begin() + letters.size(), type.end(), bits).ptr;
  return end == type.end() && isAmong({"b", "u", "s", "f", "bf", "tf"}, letters) ? count * bits : 0;
}

Texts itemsOf(Text list) {
  return splitAt(',', list.starts_with('[') || list.starts_with('{') ? list.substr(1, list.size() - 2) : list);
}

bool Statement::is(Names names) const { return isAmong(names, name()); }

bool Statement::has(Names names) const {
  return std::ranges::any_of(qualifiers,
                             [&](Text it) { return isAmong(names, it) || isAmong(names, it.substr(0, it.find(':'))); });
}

Texts Statement::addresses() const {
  return those(operands, [](Text it) { return it.starts_with('['); });
}

Texts Statement::spaces() const {
  return those(qualifiers, [](Text it) { return it == "global" || it.starts_with("shared"); });
}

Texts Statement::types() const {
  return those(qualifiers, [](Text it) { return bitsOf(it) != 0; });
}

uint32_t Statement::size() const {
  const Texts all = types();
  return all.empty() ? 0 : std::max(dimension('v'), 1U) * bitsOf(all.back()) / 8;
}

uint32_t Statement::dimension(char letter) const {
  for (Text rest : qualifiers) {
    while (rest.size() > 1) {
      uint32_t number = 0;
      const auto [end, error] = std::from_chars(rest.begin() + 1, rest.end(), number);
      if (error != std::errc()) break;
      if (rest[0] == letter) return number;
      rest = Text(end, rest.end());
    }
  }
  return 0;
}

bool Statement::writes(Text reg) const {
  const bool hasNoResult = is({"bra", "nanosleep", "call"}) || (is({"bar", "barrier"}) && !has({"red"}));
  if (hasNoResult || operand(0).starts_with('[')) return false;
  return std::ranges::any_of(itemsOf(operand(0)),
                             [&](Text item) { return std::ranges::count(splitAt('|', item), reg) > 0; });
}

}  // namespace cusan::ptx
