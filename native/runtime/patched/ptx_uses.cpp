// Finds unwatched uses in PTX.
#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>

#include "runtime/patched/flow.h"
#include "runtime/patched/image_uses.h"

namespace cusan::patched {
namespace {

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

  /// Those that a line calls or names. A kernel that it names is one that it launches.
  [[nodiscard]] std::vector<const Function*> calleesOf(const Line& line) const {
    std::vector<const Function*> callees;
    for (const Text name : line.statement.is({"call", "mov"}) ? namesIn(line.text) : ptx::Texts()) {
      for (auto [it, end] = functions.equal_range(name); it != end; ++it) callees.push_back(it->second);
    }
    if (!callees.empty() || !line.statement.is({"call"})) return callees;
    for (const auto& [name, callee] : functions) {
      if (!callee->isKernel && !callee->lines.empty()) callees.push_back(callee);
    }
    return callees;
  }
};

/// Follows the handles of textures and surfaces back to a function's parameters, through its calls too.
class Handles {
 public:
  explicit Handles(const Names& names) : names_(names) {
    for (const auto& [name, function] : names.functions) {
      for (const Line& line : function->lines) {
        const auto kind = UnwatchedUse::ofInstruction(line.statement.opcode);
        if (kind && kind->hasHandle()) add(kinds_, *kind);
      }
    }
  }

  /// The uses that one line makes or leads to.
  UnwatchedUses at(const Function& function, const Flow& flow, size_t line) {
    UnwatchedUses uses;
    if (kinds_.empty()) return uses;
    const ptx::Statement& it = flow.at(line);
    if (const auto kind = UnwatchedUse::ofInstruction(it.opcode); kind && kind->hasHandle())
      trace(function, flow, *kind, it.addresses().empty() ? Text() : baseOf(it.addresses()[0]), uses);
    for (const Function* callee : names_.calleesOf(function.lines[line])) {
      for (const UnwatchedUse& use : of(*callee))
        trace(function, flow, {use.of, use.direction}, passedFor(use, function, flow, line), uses);
    }
    return uses;
  }

 private:
  static void add(UnwatchedUses& uses, const UnwatchedUse& use) {
    if (std::ranges::find(uses, use) == uses.end()) uses.push_back(use);
  }

  const UnwatchedUses& of(const Function& function) {
    // Meanwhile, a call that leads back here may use any handle.
    const auto [known, isNew] = known_.try_emplace(&function, kinds_);
    if (!isNew) return known->second;
    const Flow flow(function);
    UnwatchedUses uses;
    for (size_t line = 0; line < function.lines.size(); ++line) {
      for (const UnwatchedUse& use : at(function, flow, line)) add(uses, use);
    }
    return known->second = uses;
  }

  /// The register that a call passes for its callee's handle, or nothing.
  static Text passedFor(const UnwatchedUse& use, const Function& function, const Flow& flow, size_t call) {
    const Text text = function.lines[call].text;
    const bool hasList = flow.at(call).is({"call"}) && text.find('(') != Text::npos;
    const ptx::Texts arguments = hasList ? namesIn(text.substr(text.rfind('('))) : ptx::Texts();
    if (!use.parameter || *use.parameter >= arguments.size()) return {};
    for (size_t line = call; line > 0 && flow.scopeAt(line) == flow.scopeAt(call); --line) {
      const ptx::Statement& store = flow.at(line);
      if (store.is({"st"}) && baseOf(store.operand(0)) == arguments[*use.parameter] &&
          offsetIn(store.operand(0)) == use.offset)
        return store.operand(1);
    }
    return {};
  }

  /// Adds a use for each place that the register's value may come from.
  static void trace(const Function& function, const Flow& flow, const UnwatchedUse& kind, Text handle,
                    UnwatchedUses& uses) {
    std::set<Text> seen{handle};
    for (ptx::Texts pending{handle}; !pending.empty();) {
      const Flow::Lines& writers = flow.writersOf(pending.back());
      pending.pop_back();
      if (writers.empty()) add(uses, kind);
      for (const size_t writer : writers) {
        const ptx::Statement& it = flow.at(writer);
        const size_t sources = it.is({"selp"}) ? 2 : static_cast<size_t>(it.is({"mov"}));
        if (sources == 0) add(uses, placedBy(function, flow, it, kind));
        for (size_t index = 1; index <= sources; ++index) {
          if (seen.insert(it.operand(index)).second) pending.push_back(it.operand(index));
        }
      }
    }
  }

  /// With its handle's place, if that is what loads it from the parameters.
  static UnwatchedUse placedBy(const Function& function, const Flow& flow, const ptx::Statement& load,
                               UnwatchedUse use) {
    const std::string stem = std::string(function.heading.name) + "_param_";
    const Text parameter = load.is({"ld"}) ? flow.originOf(baseOf(load.operand(1))) : Text();
    if (!parameter.starts_with(stem) || load.size() != sizeof(uint64_t)) return use;
    use.parameter = std::strtoul(std::string(parameter.substr(stem.size())).c_str(), nullptr, 10);
    use.offset = offsetIn(load.operand(1));
    return use;
  }

  const Names& names_;
  /// All that the image has, with no place.
  UnwatchedUses kinds_;
  std::map<const Function*, UnwatchedUses> known_;
};

/// The uses in one kernel's own body, and then of what it calls.
class UsesInKernel {
 public:
  UsesInKernel(const Function& kernel, const Names& names, Handles& handles) : names_(names), flow_(kernel) {
    for (size_t line = 0; line < kernel.lines.size(); ++line) {
      readOwn(line);
      const UnwatchedUses uses = handles.at(kernel, flow_, line);
      const bool isSure =
          uses.size() == 1 && uses[0].parameter && !flow_.at(line).is({"call"}) && flow_.at(line).predicate.empty();
      for (const UnwatchedUse& it : uses) use(it);
      if (isSure) use(uses[0]).lines.insert(line);
    }
    readCallees(kernel);
    if (launches_.areUnknown()) use({UnwatchedUse::Of::Anything});
  }

  [[nodiscard]] UnwatchedUses all() const {
    using Happens = UnwatchedUse::Happens;
    const auto ends = [&](size_t line) {
      return flow_.at(line).is({"ret", "exit"}) || flow_.successorsOf(line).empty();
    };
    UnwatchedUses all;
    for (const auto& [key, found] : uses_) {
      UnwatchedUse& use = all.emplace_back(found.use);
      if (!reaches([&](size_t line) { return mayWriteGlobal(flow_.at(line)); }, found.lines))
        use.happens = Happens::BeforeWrites;
      // A compiler may load a constant that the program has not asked for.
      if (use.hasHandle() && !reaches(ends, found.lines)) use.happens = Happens::Always;
    }
    return all;
  }

  /// Whether it has seen all that the kernel calls, but for CUDA's own functions.
  [[nodiscard]] bool isWhole() const {
    return std::ranges::all_of(callees_, [&](const Function* callee) {
      const Text name = callee->heading.name;
      const auto [first, last] = names_.functions.equal_range(name);
      return name.starts_with("__") || name.starts_with("cuda") || name == "vprintf" || name == "malloc" ||
             name == "free" || std::any_of(first, last, [](const auto& it) { return !it.second->lines.empty(); });
    });
  }

 private:
  struct Use {
    UnwatchedUse use;
    /// Those that make it for sure, if they run.
    std::set<size_t> lines{};
  };

  Use& use(const UnwatchedUse& it) {
    Use& found = uses_.try_emplace({it.of, it.direction, it.variable, it.parameter, it.offset}, Use{it}).first->second;
    Range& bytes = found.use.bytes;
    bytes = {std::min(bytes.begin, it.bytes.begin), std::max(bytes.end, it.bytes.end)};
    return found;
  }

  Use& useConstant(Text name, Range bytes = {0, UINT32_MAX}) {
    return use({.variable = std::string(name), .bytes = bytes});
  }

  /// For a statement of which nothing is known but that it may run.
  void readAnywhere(const ptx::Statement& it) {
    if (const auto kind = UnwatchedUse::ofInstruction(it.opcode); kind && !kind->hasHandle()) use(*kind);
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
    } else {
      readAnywhere(it);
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

  void readCallees(const Function& caller) {
    for (const Line& line : caller.lines) {
      for (const Function* callee : names_.calleesOf(line)) {
        if (!callees_.insert(callee).second) continue;
        launches_.meet(callee->heading.name, callee->isKernel);
        if (allocatesOnHeap(callee->heading.name)) use({UnwatchedUse::Of::Heap});
        for (const Line& inner : callee->lines) readAnywhere(inner.statement);
        readCallees(*callee);
      }
    }
  }

  /// Whether a thread can come to a goal and pass none of those lines.
  [[nodiscard]] bool reaches(auto isGoal, std::set<size_t> passed) const {
    if (passed.empty()) return true;
    for (Flow::Lines pending{0}; !pending.empty();) {
      const size_t line = pending.back();
      pending.pop_back();
      if (!passed.insert(line).second) continue;
      if (isGoal(line)) return true;
      std::ranges::copy(flow_.successorsOf(line), std::back_inserter(pending));
    }
    return false;
  }

  const Names& names_;
  Flow flow_;
  std::map<std::tuple<UnwatchedUse::Of, Direction, std::string, std::optional<uint32_t>, uint64_t>, Use> uses_;
  std::set<const Function*> callees_;
  Launches launches_;
};

bool mayHaveUses(const Unit& unit) {
  return std::ranges::any_of(
      ptx::Names{".const ", "tex.", "tld4.", "suld.", "sust.", "sured.", ".tensor.", "Launch", "malloc"},
      [&](Text word) { return unit.ptx.find(word) != std::string::npos; });
}

}  // namespace

std::optional<UsesByKernel> usesInPtx(const void* image, uint32_t architecture) {
  Locations locations;
  Contents contents = contentsOf(image, architecture, locations);
  if (contents.units.empty()) return std::nullopt;
  if (std::ranges::none_of(contents.units, mayHaveUses)) return UsesByKernel();
  std::deque<Module> modules;
  for (Unit& unit : contents.units) modules.emplace_back(std::move(unit), locations);
  if (!std::ranges::all_of(modules, &Module::isWhole)) return std::nullopt;
  Names names;
  std::vector<const Function*> kernels;
  for (const Module& module : modules) {
    for (const auto& [name, space] : module.variables) {
      if (space == "const") names.constants.insert(name);
    }
    for (const auto& [text, function] : module.items) {
      if (function) names.functions.emplace(function->heading.name, &*function);
      if (function && function->isKernel && !function->lines.empty()) kernels.push_back(&*function);
    }
  }
  Handles handles(names);
  UsesByKernel all;
  for (const Function* kernel : kernels) {
    const UsesInKernel uses(*kernel, names, handles);
    if (uses.isWhole()) all[std::string(kernel->heading.name)] = uses.all();
  }
  return all;
}

}  // namespace cusan::patched
