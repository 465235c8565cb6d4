#include "runtime/patched/rewrite.h"

#include <algorithm>
#include <charconv>

#include "runtime/patched/calls.h"
#include "runtime/patched/program.h"
#include "runtime/patched/registers.h"

namespace cusan::patched {
namespace {

/// What is known of a function's callers: nothing.
constexpr device::Traits kAnyTraits{0, 0, 1, 1, 1, 0};

struct Plan {
  const Body* body;
  bool isChecked = false;
  device::Traits traits = kAnyTraits;
  uint32_t registers = 0;
};

std::string withThread(const Heading& heading) {
  return std::string(heading.beforeName).append(heading.name) + "(" + std::string(kParameters) +
         (heading.parameters.empty() ? "" : ", ") + std::string(heading.parameters) + ")" +
         std::string(heading.attributes);
}

std::string withThread(const CallParts& call) {
  return std::string(call.beforeTarget).append(call.target) + ", (" + std::string(kThread) + ", " + std::string(kRow) +
         (call.arguments.empty() ? "" : ", ") + std::string(call.arguments) + ")" +
         (call.prototype.empty() ? "" : ", ") + std::string(call.prototype) + ";";
}

std::pair<uint32_t, uint32_t> numbersOf(Text version) {
  std::pair<uint32_t, uint32_t> numbers;
  const char* point = std::from_chars(version.begin(), version.end(), numbers.first).ptr;
  if (point != version.end()) std::from_chars(point + 1, version.end(), numbers.second);
  return numbers;
}

/// An access that the compiler made, as of a `memcpy`, has no line. A statement before it stands in.
const Location* locationOf(const Body& body, size_t line, const ptx::Access& access) {
  const auto& lines = body.function.lines;
  const auto hasLine = [&](size_t it) { return lines[it].location != nullptr && lines[it].location->line != 0; };
  if (lines[line].location == nullptr || hasLine(line)) return lines[line].location;
  for (const Text operand : {Text(access.value), access.address.base}) {
    const Flow::Lines& writers = body.flow.writersOf(operand);
    if (const auto writer = std::ranges::find_if(writers, hasLine); writer != writers.end())
      return lines[*writer].location;
  }
  while (line > 0 && !hasLine(line)) --line;
  return lines[line].location;
}

class Rewriter {
 public:
  Rewriter(Contents contents, const Signatures& signatures, SiteTable& sites)
      : registers_(std::move(contents.registers)),
        program_(std::move(contents.units), sites.locations),
        signatures_(signatures),
        sites_(sites) {}

  Probed run(const Choice& checks) {
    if (!std::ranges::all_of(program_.modules(), &Module::isWhole)) return {.failure = "its PTX could not be read"};
    for (const Body& body : program_.bodies()) plans_[&body.function] = {&body};
    result_.registersOfFunctions = UINT8_MAX;
    result_.registersOfProbes = kForAnyBlock;
    for (const Body& body : program_.bodies()) {
      if (body.function.isKernel) planKernel(body, checks(std::string(body.function.heading.name)));
    }
    if (result_.kernels.empty()) return {};
    for (const Module& module : program_.modules()) writeModule(module);
    if (sites_.size() >= 1U << device::kSiteBits)
      return {.failure = "its module has over 262,143 places that access memory"};
    return std::move(result_);
  }

 private:
  void planKernel(const Body& kernel, bool isChecked) {
    const Reach reach = program_.reachOf(kernel);
    const std::string name(kernel.function.heading.name);
    Plan& plan = plans_[&kernel.function];
    plan.registers = registersFor(kernel.function, registers_[name], reach.mayWaitForBlocks());
    if (reach.bodies.size() > 1) result_.registersOfFunctions = std::min(result_.registersOfFunctions, plan.registers);
    result_.registersOfProbes = std::min(result_.registersOfProbes, plan.registers);
    result_.skipsShared = program_.skipsShared();
    result_.needsStack |= reach.isUnbounded;
    if (!isChecked) return;
    for (const Body* body : reach.bodies) plans_[&body->function].isChecked = true;
    const auto located =
        std::ranges::find_if(kernel.function.lines, [](const Line& it) { return it.location != nullptr; });
    const Location* start = located != kernel.function.lines.end() ? located->location : nullptr;
    while (start != nullptr && start->caller != nullptr) start = start->caller;
    // Units may each have a template's kernel, of which the linker keeps any.
    const auto [known, isNew] = result_.kernels.try_emplace(name);
    if (isNew) {
      known->second =
          sites_.add({start, name, {}, 0, true, reach.list(&Events::unfollowed), reach.list(&Events::unseenReads)});
    }
    plan.traits = reach.traits();
    plan.traits.site = known->second;
  }

  uint32_t siteOf(const Body& body, const Event& event, const ptx::Access& access) {
    SiteTable::Entry entry{locationOf(body, event.origin, access), std::string(body.function.heading.name),
                           std::string(body.flow.variableBehind(access.address.base, body.module))};
    std::from_chars(access.size.data(), access.size.data() + access.size.size(), entry.size);
    return sites_.add(std::move(entry));
  }

  void writeModule(const Module& module) {
    const bool isFirst = result_.units.empty();
    result_.target = std::max(result_.target, module.target);
    // PTX that is newer than this toolkit often uses nothing that is.
    const Text version = std::ranges::min({module.version, signatures_.version()}, {}, numbersOf);
    text_ = ".version " + std::string(version) + "\n.target " + module.target.name() + "\n.address_size 64\n";
    text_ += signatures_.declarations();
    text_.append(isFirst ? ".visible" : ".extern").append(" .const .align ");
    text_.append(std::to_string(alignof(device::Context))).append(" .b8 ").append(kContext);
    text_ += "[" + std::to_string(sizeof(device::Context)) + "];\n";
    for (const Item& item : module.items) writeItem(item);
    result_.units.push_back(std::move(text_));
  }

  void writeItem(const Item& item) {
    // The linker would drop a variable that only the host uses.
    const bool isLocal =
        item.text.starts_with(".global") || item.text.starts_with(".const") || item.text.starts_with(".entry");
    if (isLocal && program_.modules().size() == 1) text_ += ".visible ";
    const Function* function = item.function ? &*item.function : nullptr;
    const bool isDeclaration = function != nullptr && function->lines.empty();
    if (function == nullptr || (isDeclaration && (function->isKernel || program_.isOfSystem(function->heading.name)))) {
      text_ += item.text;
    } else if (isDeclaration) {
      text_ += withThread(function->heading) + ";";
    } else {
      writeFunction(plans_.at(function));
    }
    text_ += '\n';
  }

  void writeFunction(const Plan& plan) {
    const Body& body = *plan.body;
    const Heading& heading = body.function.heading;
    if (body.function.isKernel) {
      text_.append(heading.beforeName).append(heading.name).append("(").append(heading.parameters).append(")");
      text_ += withRegisters(heading.attributes, plan.registers);
    } else {
      text_ += withThread(heading);
    }
    Calls calls(body.module, body.function, signatures_, plan.traits,
                [&](const Event& event, const ptx::Access& access) { return siteOf(body, event, access); });
    text_ += "\n{\n" + calls.begin(plan.isChecked, body.events.flags);
    auto event = body.events.all.begin();
    for (size_t index = 0; const Line& line : body.function.lines) {
      for (; event != body.events.all.end() && event->at == index; ++event) {
        if (!event->sets.empty()) calls.setFlag(*event);
        calls.note(*event);
        if (plan.isChecked) calls.check(*event);
      }
      text_ += calls.takeBefore();
      writeLine(line);
      text_ += "\n" + calls.takeAfter();
      ++index;
    }
  }

  void writeLine(const Line& line) {
    if (line.text.starts_with(".callprototype")) {
      text_ += withThread(Heading::of(line.text));
    } else if (line.statement.is({"call"}) && !program_.isOfSystem(CallParts::of(line).target)) {
      text_ += withThread(CallParts::of(line));
    } else if (!line.statement.is({"setmaxnreg"})) {
      // That would take away registers which the probes use.
      text_ += line.text;
    }
  }

  std::map<std::string, uint32_t, std::less<>> registers_;
  Program program_;
  const Signatures& signatures_;
  SiteTable& sites_;
  std::map<const Function*, Plan> plans_;
  Probed result_;
  std::string text_;
};

}  // namespace

Probed rewrite(Contents contents, const Signatures& probes, const Choice& checks, SiteTable& sites) {
  if (contents.units.empty()) return {.failure = contents.lack};
  return Rewriter(std::move(contents), probes, sites).run(checks);
}

}  // namespace cusan::patched
