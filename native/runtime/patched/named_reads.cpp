#include "runtime/patched/named_reads.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>

#include "runtime/patched/flow.h"

namespace cusan::patched {
namespace {

using Source = UnwatchedRead::Source;

bool fetchesTexture(const ptx::Statement& it) { return it.is({"tex", "tld4"}); }

bool mayWriteGlobal(const ptx::Statement& it) {
  return it.is({"call", "cp", "wmma", "multimem"}) ||
         (it.is({"st", "atom", "red"}) && !it.has({"shared", "local", "param"}));
}

/// Of an operand such as `[table+16]`.
uint64_t offsetIn(Text address) {
  const size_t plus = address.find('+');
  return plus == Text::npos ? 0 : std::strtoull(std::string(address.substr(plus + 1)).c_str(), nullptr, 0);
}

Text baseOf(Text address) {
  const ptx::Texts names = namesIn(address);
  return names.empty() ? Text() : names[0];
}

/// The functions and constants of all of an image's units.
struct Names {
  std::multimap<Text, const Function*> functions;
  std::set<Text> constants;
};

/// The reads of one kernel's own body, and then of what it calls.
class KernelReads {
 public:
  KernelReads(const Function& kernel, const Names& names) : kernel_(kernel), names_(names), flow_(kernel) {
    for (size_t line = 0; line < kernel.lines.size(); ++line) readOwn(line);
    readCallees(kernel);
  }

  [[nodiscard]] std::vector<UnwatchedRead> all() const {
    std::vector<UnwatchedRead> reads;
    for (const auto& [key, use] : uses_) {
      reads.push_back(use.read);
      reads.back().precedesWrites = !writesWithout(use.lines);
    }
    return reads;
  }

 private:
  struct Use {
    UnwatchedRead read;
    /// Those that read it for sure, if they run.
    std::set<size_t> lines{};
  };

  Use& use(const UnwatchedRead& read) {
    const uint64_t offset = read.source == Source::Texture ? read.bytes.begin : 0;
    Use& found = uses_.try_emplace({read.source, read.variable, read.parameter, offset}, Use{read}).first->second;
    Range& bytes = found.read.bytes;
    bytes = {std::min(bytes.begin, read.bytes.begin), std::max(bytes.end, read.bytes.end)};
    return found;
  }

  Use& useConstant(Text name, Range bytes = {0, UINT32_MAX}) {
    return use({.source = Source::Constant, .variable = std::string(name), .bytes = bytes});
  }

  void useAllNamedIn(const ptx::Statement& it) {
    for (const Text operand : it.operands) {
      for (const Text name : namesIn(operand)) {
        if (names_.constants.contains(name)) useConstant(name);
      }
    }
  }

  void readOwn(size_t line) {
    const ptx::Statement& it = flow_.at(line);
    const Text base = baseOf(it.operand(1));
    const bool loads = it.is({"ld"}) && it.has({"const"});
    Use* used = nullptr;
    if (loads && names_.constants.contains(base)) {
      used = &useConstant(base, {offsetIn(it.operand(1)), offsetIn(it.operand(1)) + it.size()});
    } else if (loads) {
      used = useConstantBehind(base);
    } else if (fetchesTexture(it)) {
      used = useTexture(base);
    } else {
      useAllNamedIn(it);
    }
    if (used != nullptr && it.predicate.empty()) used->lines.insert(line);
  }

  /// Null if the address may lead to several.
  Use* useConstantBehind(Text address) {
    std::set<Text> seen{address};
    for (ptx::Texts pending{address}; !pending.empty();) {
      const Text name = pending.back();
      pending.pop_back();
      for (const size_t writer : flow_.writersOf(name)) {
        if (!onlyComputes(flow_.at(writer))) continue;
        for (const Text operand : flow_.at(writer).operands) {
          std::ranges::copy_if(namesIn(operand), std::back_inserter(pending),
                               [&](Text it) { return seen.insert(it).second; });
        }
      }
    }
    std::erase_if(seen, [&](Text name) { return !names_.constants.contains(name); });
    return seen.size() == 1 ? &useConstant(*seen.begin()) : nullptr;
  }

  /// Null unless the handle is an argument, or a field of one.
  Use* useTexture(Text handle) {
    const Flow::Lines& writers = flow_.writersOf(flow_.originOf(handle));
    const ptx::Statement* load = writers.size() == 1 ? &flow_.at(writers[0]) : nullptr;
    const std::string stem = std::string(kernel_.heading.name) + "_param_";
    const bool isPlain = load != nullptr && load->is({"ld"}) && load->size() == sizeof(uint64_t);
    const Text parameter = isPlain ? baseOf(load->operand(1)) : Text();
    if (!parameter.starts_with(stem)) return use({.source = Source::AnyTexture}), nullptr;
    const auto index =
        static_cast<uint32_t>(std::strtoul(std::string(parameter.substr(stem.size())).c_str(), nullptr, 10));
    const uint64_t offset = offsetIn(load->operand(1));
    return &use({.source = Source::Texture, .parameter = index, .bytes = {offset, offset + sizeof(uint64_t)}});
  }

  void readCallees(const Function& caller) {
    for (const Line& line : caller.lines) {
      if (!line.statement.is({"call"})) continue;
      const ptx::Texts names = namesIn(line.text);
      const bool isDirect = std::ranges::any_of(names, [&](Text it) { return names_.functions.contains(it); });
      for (const auto& [name, callee] : names_.functions) {
        if ((isDirect && std::ranges::find(names, name) == names.end()) || !callees_.insert(callee).second) continue;
        for (const Line& inner : callee->lines) {
          useAllNamedIn(inner.statement);
          if (fetchesTexture(inner.statement)) use({.source = Source::AnyTexture});
        }
        readCallees(*callee);
      }
    }
  }

  /// Whether a thread can come to a write and pass none of those lines.
  [[nodiscard]] bool writesWithout(std::set<size_t> passed) const {
    if (passed.empty()) return true;
    for (Flow::Lines pending{0}; !pending.empty();) {
      const size_t line = pending.back();
      pending.pop_back();
      if (!passed.insert(line).second) continue;
      if (mayWriteGlobal(flow_.at(line))) return true;
      std::ranges::copy(flow_.successorsOf(line), std::back_inserter(pending));
    }
    return false;
  }

  const Function& kernel_;
  const Names& names_;
  Flow flow_;
  std::map<std::tuple<Source, std::string, uint32_t, uint64_t>, Use> uses_;
  std::set<const Function*> callees_;
};

bool mayNameReads(const Unit& unit) {
  return std::ranges::any_of(ptx::Names{".const ", "tex.", "tld4."},
                             [&](Text word) { return unit.ptx.find(word) != std::string::npos; });
}

}  // namespace

NamedReads::NamedReads(Contents contents, Locations& locations) {
  for (std::string& name : contents.constants)
    common_.push_back({.source = Source::Constant, .variable = std::move(name), .bytes = {0, UINT32_MAX}});
  if (contents.units.empty()) return;
  std::deque<Module> modules;
  if (std::ranges::any_of(contents.units, mayNameReads)) {
    for (Unit& unit : contents.units) modules.emplace_back(std::move(unit), locations);
  }
  if (!std::ranges::all_of(modules, &Module::isWhole)) return;
  common_.clear();
  Names names;
  std::vector<const Function*> kernels;
  for (const Module& module : modules) {
    for (const auto& [name, space] : module.variables) {
      if (space == "const") names.constants.insert(name);
    }
    for (const auto& [text, function] : module.items) {
      if (function && !function->isKernel) names.functions.emplace(function->heading.name, &*function);
      if (function && function->isKernel && !function->lines.empty()) kernels.push_back(&*function);
    }
  }
  for (const Function* kernel : kernels)
    byKernel_[std::string(kernel->heading.name)] = KernelReads(*kernel, names).all();
}

std::vector<UnwatchedRead> NamedReads::of(const std::string& kernel) const {
  const auto found = byKernel_.find(kernel);
  return found != byKernel_.end() ? found->second : common_;
}

}  // namespace cusan::patched
