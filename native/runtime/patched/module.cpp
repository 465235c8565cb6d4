#include "runtime/patched/module.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

namespace cusan::patched {
namespace {

using ptx::trim;

constexpr size_t kNowhere = Text::npos;

bool isInName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' || letter == '%';
}

size_t endOfName(Text text, size_t at) {
  while (at < text.size() && isInName(text[at])) ++at;
  return at;
}

/// Keeps every line where it is.
void blankComments(std::string& text) {
  for (size_t at = 0; (at = text.find_first_of("/\"", at)) != kNowhere;) {
    size_t end = at + 1;
    if (text[at] == '"') {
      end = std::min(text.find_first_of("\"\n", end), text.size()) + 1;
    } else if (text[end] == '/' || text[end] == '*') {
      end = text[end] == '/' ? std::min(text.find('\n', at), text.size())
                             : std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    }
    at = end;
  }
}

/// The next whole number, or 0.
uint32_t takeNumber(Text& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  uint32_t number = 0;
  text = {std::from_chars(text.begin(), text.end(), number).ptr, text.end()};
  return number;
}

/// Where a directive such as `.func` ends, or nowhere.
size_t after(Text text, Text directive) {
  for (size_t at = 0; (at = text.find(directive, at)) != kNowhere;) {
    at += directive.size();
    if (endOfName(text, at) == at) return at;
  }
  return kNowhere;
}

}  // namespace

ptx::Texts namesIn(Text operand) {
  ptx::Texts names;
  for (size_t at = 0; at < operand.size(); ++at) {
    const size_t end = endOfName(operand, at);
    const bool isName = end > at && std::isdigit(static_cast<unsigned char>(operand[at])) == 0;
    if (isName && (at == 0 || operand[at - 1] != '.')) names.push_back(operand.substr(at, end - at));
    at = end;
  }
  return names;
}

Heading Heading::of(Text text) {
  size_t start = std::min({after(text, ".entry"), after(text, ".func"), after(text, ".callprototype"), text.size()});
  // Results and attributes stand before the name, in parentheses.
  for (int depth = 0; start < text.size() && (depth > 0 || !isInName(text[start])); ++start) {
    if (text[start] == '.') start = endOfName(text, start + 1) - 1;
    depth += text[start] == '(' ? 1 : text[start] == ')' ? -1 : 0;
  }
  const size_t end = endOfName(text, start);
  const Text rest = trim(text.substr(end));
  const size_t close = rest.starts_with('(') ? rest.find(')') : kNowhere;
  return {text.substr(0, start), text.substr(start, end - start),
          close != kNowhere ? trim(rest.substr(1, close - 1)) : "", rest.substr(close + 1)};
}

uint32_t Function::bitsOf(Text name, const Line& user) const {
  const std::string range = std::string(name.substr(0, name.find_last_not_of("0123456789") + 1)) + "<";
  for (uint32_t scope = user.scope;; scope = scopes[scope].parent) {
    for (const Text key : {name, Text(range)}) {
      if (const auto found = scopes[scope].registers.find(key); found != scopes[scope].registers.end())
        return found->second;
    }
    if (scope == 0) return 0;
  }
}

size_t Function::lineOf(Text label, const Line& user) const {
  for (uint32_t scope = user.scope;; scope = scopes[scope].parent) {
    if (const auto found = scopes[scope].labels.find(label); found != scopes[scope].labels.end()) return found->second;
    if (scope == 0) return lines.size();
  }
}

class Module::Parser {
 public:
  Parser(Module& module, const LocationsByLine& byLine, Locations& locations)
      : module_(module), rest_(module.text_), byLine_(byLine), locations_(locations) {}

  void run() {
    while (skipBlanks()) {
      if (startsWith(".version")) {
        module_.version = trim(takeLine().substr(Text(".version").size()));
      } else if (startsWith(".section")) {
        readSection(takeThrough(rest_.find('}')));
      } else if (!readLineDirective()) {
        readItem();
      }
    }
    std::set<const std::string*> files;
    for (const auto& [number, file] : files_) files.insert(file);
    for (const auto& [line, location] : byLine_) files.insert(location->file);
    module_.files.assign(files.begin(), files.end());
  }

 private:
  Text take(size_t size) {
    const Text taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }
  Text takeThrough(size_t last) {
    if (last == kNowhere) module_.isWhole = false;
    return take(last == kNowhere ? last : last + 1);
  }
  Text takeLine() { return take(rest_.find('\n')); }
  bool skipBlanks() {
    take(rest_.find_first_not_of(" \t\r\n"));
    return !rest_.empty();
  }
  [[nodiscard]] bool startsWith(Text directive) const {
    return rest_.starts_with(directive) && endOfName(rest_, directive.size()) == directive.size();
  }

  template <typename Key>
  std::string* textOf(std::map<Key, std::string*>& texts, Key key) {
    std::string*& text = texts[key];
    return text = text != nullptr ? text : locations_.newText();
  }

  /// Those that end with their line, and have no semicolon.
  bool readLineDirective() {
    if (startsWith(".loc")) {
      readLocation(takeLine());
    } else if (startsWith(".file")) {
      Text text = takeLine();
      std::string* file = textOf(files_, takeNumber(text));
      text.remove_prefix(text.find('"') + 1);
      *file = text.substr(0, text.find('"'));
    } else if (startsWith(".target") || startsWith(".address_size")) {
      takeLine();
    } else {
      return false;
    }
    return true;
  }

  /// `.loc 2 67 36, function_name $L__info_string0, inlined_at 1 10 3`
  void readLocation(Text text) {
    const auto positionIn = [](Text part) { return std::array{takeNumber(part), takeNumber(part), takeNumber(part)}; };
    const ptx::Texts parts = ptx::itemsOf(text);
    const auto position = positionIn(parts[0]);
    Location location{textOf(files_, position[0]), position[1], position[2]};
    if (parts.size() == 3) location.caller = latest_[positionIn(parts[2])];
    if (location.caller != nullptr) location.function = textOf(names_, namesIn(parts[1]).back());
    location_ = latest_[position] = locations_.add(location);
  }

  /// The names of inlined functions are lists of bytes, each after its label.
  void readSection(Text section) {
    if (after(section.substr(0, section.find('{')), ".debug_str") == kNowhere) return;
    for (size_t colon = section.find(':'); colon != kNowhere; colon = section.find(':', colon + 1)) {
      const size_t start = section.find_last_of(" \t\n{", colon) + 1;
      std::string* name = textOf(names_, section.substr(start, colon - start));
      for (Text bytes = section.substr(colon);;) {
        const bool startsRow = !trim(bytes.substr(0, bytes.find_first_of("0123456789"))).starts_with(',');
        // That is the 8 of `.b8`.
        if (startsRow) takeNumber(bytes);
        const uint32_t letter = takeNumber(bytes);
        if (letter == 0) break;
        *name += static_cast<char>(letter);
      }
    }
  }

  void addVariables(Text declaration) {
    declaration = declaration.substr(0, declaration.find('='));
    for (const Text space : {".global", ".shared", ".const", ".local"}) {
      if (after(declaration, space) == kNowhere) continue;
      for (const Text name : namesIn(declaration)) module_.variables[name] = space.substr(1);
    }
  }

  void readItem() {
    size_t end = rest_.find_first_of(";{=");
    const bool isKernel = after(rest_.substr(0, end), ".entry") != kNowhere;
    if (!isKernel && after(rest_.substr(0, end), ".func") == kNowhere) {
      module_.items.push_back({takeThrough(rest_.find(';')), std::nullopt});
      return addVariables(module_.items.back().text);
    }
    // A heading may have pragmas, each with a semicolon.
    for (size_t from = 0; end != kNowhere && rest_[end] == ';' && rest_.substr(0, end).find('"', from) != kNowhere;) {
      from = end + 1;
      end = rest_.find_first_of(";{", from);
    }
    const Text text = takeThrough(end);
    Function function{Heading::of(text.substr(0, text.size() - 1)), isKernel};
    if (text.ends_with('{')) readBody(function);
    module_.items.push_back({text, std::move(function)});
  }

  void addRegisters(Scope& scope, Text declaration) {
    const ptx::Texts names = namesIn(declaration);
    if (names.empty()) return;
    Text type = trim(declaration.substr(0, names[0].data() - declaration.data()));
    type.remove_prefix(type.rfind('.') + 1);
    for (const Text name : names) {
      const bool isRange = *(name.data() + name.size()) == '<';
      scope.registers[Text(name.data(), name.size() + (isRange ? 1 : 0))] = ptx::bitsOf(type);
    }
  }

  /// Through the brace that ends it.
  void readBody(Function& function) {
    function.scopes.push_back({0});
    const size_t results = function.heading.beforeName.find('(');
    for (const Text list : {function.heading.parameters, function.heading.beforeName.substr(results + 1)}) {
      for (const Text parameter : ptx::itemsOf(list)) {
        if (parameter.starts_with(".reg")) addRegisters(function.scopes[0], parameter);
      }
    }
    location_ = nullptr;
    firstLine_ = line_;
    for (uint32_t scope = 0; skipBlanks();) {
      if (readLineDirective()) continue;
      const Line& line = function.lines.emplace_back(readLine(scope));
      if (line.text == "}" && scope == 0) return;
      if (line.text == "}") {
        scope = function.scopes[scope].parent;
      } else if (line.text == "{") {
        function.scopes.push_back({std::exchange(scope, function.scopes.size())});
      } else if (line.text.ends_with(':')) {
        function.scopes[scope].labels[line.text.substr(0, endOfName(line.text, 0))] = function.lines.size() - 1;
      } else if (after(line.text, ".reg") == 4) {
        addRegisters(function.scopes[scope], line.text);
      } else if (line.text.starts_with('.')) {
        addVariables(line.text);
      }
    }
    module_.isWhole = false;
  }

  Line readLine(uint32_t scope) {
    const Location* location = byLine_.empty() ? location_ : locationOfLine();
    if (rest_[0] == '{' || rest_[0] == '}') return {take(1), {}, scope, location};
    const size_t name = endOfName(rest_, 0);
    const size_t next = rest_.find_first_not_of(" \t", name);
    if (name > 0 && next != kNowhere && rest_[next] == ':') return {take(next + 1), {}, scope, location};
    const Text text = takeThrough(rest_.find(';'));
    return {text, ptx::parseStatement(text.substr(0, text.size() - 1)), scope, location};
  }

  /// A statement that ptxas has merged with another has no instruction, and takes the line of the one before.
  [[nodiscard]] const Location* locationOfLine() const {
    auto found = byLine_.upper_bound(line_);
    if (found != byLine_.begin() && (found == byLine_.end() || std::prev(found)->first >= firstLine_)) --found;
    return found != byLine_.end() ? found->second : nullptr;
  }

  Module& module_;
  Text rest_;
  uint32_t line_ = 1;
  /// Of the function that is being read.
  uint32_t firstLine_ = 0;
  const LocationsByLine& byLine_;
  Locations& locations_;
  const Location* location_ = nullptr;
  /// By file, line and column.
  std::map<std::array<uint32_t, 3>, const Location*> latest_;
  std::map<uint32_t, std::string*> files_;
  std::map<Text, std::string*> names_;
};

Module::Module(Unit unit, Locations& locations) : text_(std::move(unit.ptx)) {
  blankComments(text_);
  target = Target::of(text_);
  Parser(*this, unit.locations, locations).run();
}

}  // namespace cusan::patched
