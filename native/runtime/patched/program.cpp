#include "runtime/patched/program.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "runtime/common/files.h"
#include "runtime/patched/sites.h"

namespace cusan::patched {
namespace {

using device::Sync;

/// In Triton's language shared memory is the compiler's own, which a program can neither name nor order. In Gluon's,
/// which has the same back end, it is the program's.
bool leavesSharedToCompiler(const Module& module) {
  const auto isPython = [](const std::string* file) { return file->ends_with(".py"); };
  const auto isGluon = [](const std::string* file) { return readFile(*file).find("gluon") != std::string::npos; };
  return module.variables.contains("global_smem") && std::ranges::any_of(module.files, isPython) &&
         std::ranges::none_of(module.files, isGluon);
}

void dropSharedAccesses(Events& events) {
  for (Event& event : events.all) std::erase_if(event.effect.accesses, std::not_fn(mayBeGlobal));
}

/// Nothing if it is computed. nvcc moves even a constant into a register for inline assembly.
std::optional<uint32_t> numberOfBarrier(const Flow& flow, const Event& event) {
  const std::string number(flow.originOf(event.effect.operands[0]));
  return namesIn(number).empty() ? std::optional<uint32_t>(std::strtoul(number.c_str(), nullptr, 0)) : std::nullopt;
}

/// A barrier without a count of threads is also met by those that name it with one, and by those that only arrive.
void nameMixedBarriers(const Flow& flow, Events& events) {
  std::set<std::optional<uint32_t>> named;
  for (const Event& event : events.all) {
    const bool isNamed = event.effect.sync == Sync::NamedArrive || event.effect.sync == Sync::NamedSync;
    if (isNamed) named.insert(numberOfBarrier(flow, event));
  }
  for (Event& event : events.all) {
    if (event.effect.sync != Sync::BlockBarrier || event.endsGridBarrier || named.empty()) continue;
    const auto number = numberOfBarrier(flow, event);
    // Programs leave number 0 to __syncthreads.
    if (!number || named.contains(number) || (named.contains(std::nullopt) && number != 0U)) {
      event.effect.sync = Sync::NamedSync;
    }
  }
}

void addTraits(const ptx::Effect& effect, device::Traits& traits) {
  traits.synchronizes |= effect.sync >= Sync::Fence || effect.step ? 1 : 0;
  traits.hasFlags |= effect.sync == Sync::Unknown ? 1 : 0;
  for (const ptx::Access& access : effect.accesses) {
    if (mayBeGlobal(access)) traits.globalShift = std::min<uint32_t>(traits.globalShift, access.shift);
    if (mayBeShared(access)) traits.sharedShift = std::min<uint32_t>(traits.sharedShift, access.shift);
    const bool orders = (access.how & (device::kAcquires | device::kReleases)) != 0;
    traits.synchronizes |= orders || access.queue != device::Queue::None ? 1 : 0;
    traits.hasAtomics |= device::isAtomic(access.how & device::kKindMask) ? 1 : 0;
    traits.hasFlags |= (access.how & device::kObserves) != 0 ? 1 : 0;
  }
}

}  // namespace

device::Traits Reach::traits() const {
  device::Traits traits{ptx::kLargestShift, ptx::kLargestShift, 0, 0, 0, 0};
  for (const Body* body : bodies) {
    for (const Event& event : body->events.all) addTraits(event.effect, traits);
  }
  return traits;
}

bool Reach::mayWaitForBlocks() const {
  return std::ranges::any_of(bodies, [](const Body* it) { return it->events.mayWaitForBlocks; });
}

std::string Reach::list(std::set<Text> Events::* names) const {
  std::set<Text> all;
  for (const Body* body : bodies) all.insert((body->events.*names).begin(), (body->events.*names).end());
  std::string text;
  for (const Text name : all) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

Program::Program(std::vector<Unit> units, Locations& locations) {
  for (Unit& unit : units) modules_.emplace_back(std::move(unit), locations);
  if (!std::ranges::all_of(modules_, &Module::isWhole)) return;
  findSystemFunctions();
  for (const Module& module : modules_) {
    const bool skipsShared = leavesSharedToCompiler(module);
    skipsShared_ |= skipsShared;
    for (const Item& item : module.items) {
      if (!item.function || item.function->lines.empty()) continue;
      Body& body = bodies_.emplace_back(Body{module, *item.function, Flow(*item.function), {}});
      body.events = eventsOf(body.function, body.flow, system_);
      if (skipsShared) dropSharedAccesses(body.events);
      nameMixedBarriers(body.flow, body.events);
      narrowDiscardedReads(module, body.flow, body.events);
      dropNeedlessAccesses(body.function, body.flow, body.events);
      if (!body.function.isKernel) byName_.emplace(body.function.heading.name, &body);
    }
  }
}

void Program::findSystemFunctions() {
  std::set<Text> defined;
  for (const Module& module : modules_) {
    for (const Item& item : module.items) {
      if (item.text.starts_with(".alias")) defined.insert(namesIn(item.text).at(0));
      if (item.function) (item.function->lines.empty() ? system_ : defined).insert(item.function->heading.name);
    }
  }
  std::erase_if(system_, [&](Text name) { return defined.contains(name); });
}

void Program::visit(const Body& body, Reach& reach, std::set<const Body*>& callers) const {
  reach.isUnbounded |= callers.contains(&body);
  if (std::ranges::find(reach.bodies, &body) != reach.bodies.end()) return;
  reach.bodies.push_back(&body);
  callers.insert(&body);
  // A name that has no body is another's alias.
  const bool mayCallAny = body.events.callsThroughPointer ||
                          std::ranges::any_of(body.events.callees, [&](Text it) { return !byName_.contains(it); });
  reach.isUnbounded |= mayCallAny;
  for (const auto& [name, callee] : byName_) {
    if (mayCallAny || body.events.callees.contains(name)) visit(*callee, reach, callers);
  }
  callers.erase(&body);
}

Reach Program::reachOf(const Body& kernel) const {
  Reach reach;
  std::set<const Body*> callers;
  visit(kernel, reach, callers);
  return reach;
}

}  // namespace cusan::patched
