#include "runtime/kernels/looks.h"

#include <algorithm>

#include "runtime/common/driver.h"
#include "runtime/kernels/loaded_pointers.h"
#include "runtime/kernels/map_contents.h"
#include "runtime/patched/loading.h"

namespace cusan {
namespace {

using observer::Aim;
using observer::Harvest;

/// How long a watched launch is waited for.
constexpr uint32_t kSeconds = 20;
/// More runs of bytes than this are not told apart.
constexpr size_t kMostRuns = 1 << 22;

struct Target {
  Plan* plan;
  Loaded loaded;
  Handle node = nullptr;
  bool begun = false;
};

/// The start of CUDA_KERNEL_NODE_PARAMS.
struct NodeParameters {
  void* function;
  Shape shape;
  uint32_t sharedBytes;
  void** arguments;
  void** extra;
  std::array<void*, 2> later;
};

/// Each kernel of one call. Its index is its tag.
class Targets final : public Aim {
 public:
  std::vector<Target> all;

  uint32_t tagFor(void* function, void* node) override {
    const auto found = node == nullptr ? all.begin() : match(function, node);
    if (found == all.end() || std::exchange(found->begun, true) || !found->plan->wantsLook) return kNone;
    return static_cast<uint32_t>(found - all.begin());
  }

 private:
  /// The driver may name a copy of the node. Two with the same arguments do the same.
  std::vector<Target>::iterator match(void* function, void* node) {
    const auto open = [&](const Target& it) { return !it.begun && it.loaded.function == function; };
    const auto first = std::ranges::find_if(all, open);
    if (first == all.end() || std::find_if(first + 1, all.end(), open) == all.end()) return first;
    auto found = std::find_if(first, all.end(), [&](const Target& it) { return open(it) && it.node == node; });
    NodeParameters given{};
    if (found != all.end() || callDriver(CUSAN_DRIVER(cuGraphKernelNodeGetParams_v2), node, &given) != 0) {
      return found != all.end() ? found : first;
    }
    const auto words = first->plan->launch->code->pack(given.arguments, given.extra);
    found = std::find_if(first, all.end(), [&](const Target& it) {
      return open(it) && it.plan->launch->shape == given.shape && it.plan->launch->words == words;
    });
    return found != all.end() ? found : first;
  }
};

std::vector<Sighting> sightingsIn(const Harvest& harvest, std::span<const Target> targets) {
  const size_t tags = targets.size();
  const std::span runs(harvest.runs, harvest.count);
  size_t total = 0;
  for (const observer::Runs& it : runs) total += it.count;
  std::vector<Sighting> sightings(tags);
  for (const observer::Runs& it : runs) {
    auto& bytes = sightings[it.tag].bytes;
    const auto direction = static_cast<Direction>(it.use);
    const Target& target = targets[it.tag];
    const Code& code = *target.plan->launch->code;
    const Frame* line = patched::lineAt(code, it.pc);
    if (line == nullptr)
      line = Patching::instance().observer()->lineAt(target.loaded.module, code.mangledName.c_str(), it.pc);
    const auto row = [&](uint64_t index) { return it.begin + (index * it.stride); };
    if (total > kMostRuns && it.count > 1) {
      bytes.push_back({{it.begin, row(it.count - 1) + it.size}, direction, false, line});
      continue;
    }
    for (uint64_t index = 0; index < it.count; ++index)
      bytes.push_back({{row(index), row(index) + it.size}, direction, it.exact, line});
  }
  for (size_t tag = 0; tag < tags; ++tag) {
    if (harvest.flags[tag][observer::kUsedCopyBarrier] != 0)
      sightings[tag].hidden = Sighting::Hidden::BehindIdlePointers;
    if (harvest.flags[tag][observer::kOverflowed] != 0) sightings[tag].hidden = Sighting::Hidden::Anywhere;
    sightings[tag].crowded = harvest.flags[tag][observer::kSpilled] != 0;
  }
  return sightings;
}

size_t countLooks(const Targets& targets) {
  return std::ranges::count_if(targets.all, [](const Target& it) { return it.plan->wantsLook; });
}

void giveUpAll(Call& call, Targets& targets, const char* why) {
  for (const Target& target : targets.all) {
    if (target.plan->wantsLook) giveUp(call.detector(), *target.plan, why);
  }
}

/// The modules of those that want a look are patched.
bool launchWatching(Call& call, Targets& targets, StreamHandle stream, const Forward& forward) {
  observer::Observer& observer = *Patching::instance().observer();
  const size_t looks = countLooks(targets);
  call.unlock();
  if (looks == 0 || !observer.aim(&targets)) {
    giveUpAll(call, targets, "an earlier launch that was watched has not ended");
    return forward();
  }
  const bool launched = forward();
  observer.aim(nullptr);
  if (!launched) return false;
  const auto tags = static_cast<uint32_t>(std::min<size_t>(targets.all.size(), observer::kUnwatchedGrid));
  const Harvest* harvest = observer.harvest(reinterpret_cast<void*>(stream), tags, kSeconds);
  if (harvest != nullptr && harvest->strayed != 0)
    giveUpAll(call, targets, "its graph's nodes could not be told apart");
  auto sightings =
      harvest != nullptr ? sightingsIn(*harvest, std::span(targets.all).first(tags)) : std::vector<Sighting>();
  for (size_t tag = 0; tag < tags; ++tag) {
    const Target& target = targets.all[tag];
    Plan& plan = *target.plan;
    if (!plan.wantsLook || !target.begun) continue;
    Detector& detector = call.detector();
    if (harvest == nullptr) {
      plan.launch->code->sites[plan.launch->stack].stalls = true;
      continue;
    }
    if (sightings[tag].hidden == Sighting::Hidden::BehindIdlePointers) addLoadedPointers(call, stream, sightings[tag]);
    // With fewer others beside it in the table, it may fit next time.
    const bool whole = !sightings[tag].crowded || looks == 1;
    adopt(detector, plan, std::move(sightings[tag]), whole);
  }
  giveUpAll(call, targets, "it did not end while it was waited for");
  return true;
}

/// Takes the lock that goes before the detector's, if launches can be watched.
std::unique_lock<SilentLock> holdPatching(Call& call) {
  call.unlock();
  Patching& patching = Patching::instance();
  return patching.observer() != nullptr ? std::unique_lock<SilentLock>(patching) : std::unique_lock<SilentLock>();
}

/// A host node runs before its graph's kernels have been seen. Until then all pinned memory that they are given is
/// guarded, and what the node does to it is held back.
void guardAgainstHostNodes(Detector& detector, Executable& executable, std::span<const Plan> plans,
                           StreamHandle stream) {
  const std::span nodes = executable.graph.nodes();
  const bool guards = std::string_view(Watcher::instance().name()) == "pinned";
  if (!guards || std::ranges::none_of(nodes, [](const Graph::Node& it) { return it.work.function != nullptr; })) return;
  for (const size_t index : executable.sorted) {
    if (!plans[index].wantsLook) continue;
    for (Touch& touch : hostVisibleThrough(detector, *plans[index].launch, Basis::Provisional)) {
      touch.operation.node = static_cast<uint32_t>(index);
      detector.guard(std::move(touch), executable, stream);
    }
  }
}

/// Host code may race with a graph that is not checked, wherever its nodes were last known to lead.
Touches boundsIfUntrusted(Detector& detector, Executable* executable) {
  Touches bounds;
  if (executable == nullptr || executable->graph.trusted) return bounds;
  const auto add = [&](const Touches& touches) {
    for (Touch touch : touches) {
      touch.operation.basis = Basis::Bounded;
      touch.duringCall = false;
      if (touch.space != Space::Device) bounds.push_back(std::move(touch));
    }
  };
  for (const Graph::Node& node : executable->graph.nodes()) {
    add(node.work.touches);
    if (const auto& kernel = node.work.kernel) {
      add(kernel->byFormulas ? *kernel->byFormulas : hostVisibleThrough(detector, *kernel, Basis::Bounded));
    }
  }
  return bounds;
}

void judgeHeldRaces(Executable& executable) {
  const std::span nodes = executable.graph.nodes();
  for (Race race : takeHeldRaces()) {
    const Operation& guarded = *race.previous.operation;
    if (guarded.graph != executable.number || guarded.node >= nodes.size()) continue;
    for (const Touch& touch : nodes[guarded.node].work.touches) {
      const auto overlap = touch.region.overlap(race.current.range);
      if (!overlap || !conflict(touch.direction, race.current.direction)) continue;
      race.previous = {touch.direction, *overlap, &touch.operation};
      reportRace(race);
      break;
    }
  }
}

void readyModules(Call& call, Targets& targets, const std::set<const void*>& mayBePatched) {
  Patching& patching = Patching::instance();
  std::set<void*> spare;
  std::set<void*> needed;
  for (size_t tag = 0; Target& target : targets.all) {
    const bool hasTag = tag++ < observer::kUnwatchedGrid;
    call.unlock();
    if (target.plan->launch->code != nullptr) target.loaded = target.plan->launch->code->loaded();
    spare.insert(target.loaded.module);
    if (!target.plan->wantsLook) continue;
    needed.insert(target.loaded.module);
    const bool able = hasTag && mayBePatched.contains(target.loaded.module);
    const char* failure = able ? patching.need(call, target.loaded.module) : "its graph could not be patched";
    if (failure != nullptr) giveUp(call.detector(), *target.plan, failure);
  }
  for (void* module : spare) {
    call.unlock();
    if (mayBePatched.contains(module) && !needed.contains(module)) patching.spare(call, module);
    if (!mayBePatched.contains(module)) patching.takeOut(call, module);
  }
}

}  // namespace

bool launchAsPlanned(Call& call, Plan& plan, StreamHandle stream, const Forward& forward) {
  Patching& patching = Patching::instance();
  patching.tick();
  call.unlock();
  if (!plan.wantsLook) {
    if (plan.launch->code != nullptr && patching.observer() != nullptr && patching.observer()->patchedAny()) {
      // Whoever has the lock may be waiting for this very launch.
      const std::unique_lock<SilentLock> hold(patching, std::try_to_lock);
      if (hold) patching.spare(call, plan.launch->code->loaded().module);
    }
    return forward();
  }
  const auto hold = holdPatching(call);
  Targets targets;
  targets.all.push_back({&plan, plan.launch->code->loaded()});
  if (const char* failure = patching.need(call, targets.all[0].loaded.module)) giveUp(call.detector(), plan, failure);
  MapContents contents(call, plan, stream);
  if (!launchWatching(call, targets, stream, forward)) return false;
  contents.compare();
  return true;
}

void launchGraph(Call& call, Handle handle, StreamHandle stream, const Forward& forward) {
  Patching& patching = Patching::instance();
  const auto hold = holdPatching(call);
  // Its host functions may start before the call returns, so it takes its place first.
  Executable* executable = call.detector().graphs().findExecutable(handle);
  call.detector().placeGraph(executable, stream, boundsIfUntrusted(call.detector(), executable));
  if (executable == nullptr || !executable->graph.trusted) {
    call.unlock();
    if (hold) patching.takeAllOut(call);
    forward();
    return;
  }
  const std::span nodes = executable->graph.nodes();
  std::vector<Plan> plans(nodes.size());
  Targets targets;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (!nodes[index].work.kernel) continue;
    const Standing standing{executable->moments[index], executable->clocks[index], executable->over};
    plans[index] = planLaunch(call.detector(), *nodes[index].work.kernel, standing);
    targets.all.push_back({&plans[index], {}, nodes[index].handle});
    patching.tick();
  }
  const auto check = [&] {
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (plans[index].launch == nullptr) continue;
      count(plans[index].counter);
      const KernelLaunch& launch = *plans[index].launch;
      if (launch.inLibrary) continue;
      if (launch.code != nullptr && launch.code->hasUnwatched())
        addUnwatched(call.detector(), launch, plans[index].work);
      nodes[index].work.touches = std::move(plans[index].work.touches);
      nodes[index].work.unchecked = plans[index].work.unchecked;
    }
    call.detector().checkGraph(*executable, stream);
  };
  if (hold && (countLooks(targets) > 0 || patching.observer()->patchedAny())) {
    readyModules(call, targets, executable->madePatched);
  }
  if (countLooks(targets) > 0) {
    takeHeldRaces();
    guardAgainstHostNodes(call.detector(), *executable, plans, stream);
    if (launchWatching(call, targets, stream, forward)) check();
    judgeHeldRaces(*executable);
  } else {
    check();
    forward();
  }
}

GraphMaking::GraphMaking(Call& call, Handle executable, const Graph& given) : call_(call), hold_(holdPatching(call)) {
  if (!hold_) return;
  std::set<const void*> wanted;
  std::vector<const Code*> present;
  if (Executable* known = call.detector().graphs().findExecutable(executable)) {
    wanted = known->madePatched;
    for (const Graph::Node& node : known->graph.nodes()) {
      if (node.work.kernel && node.work.kernel->code != nullptr) present.push_back(node.work.kernel->code);
    }
  }
  call.unlock();
  for (const Graph::Node& node : given.nodes()) {
    if (!node.work.kernel || !mayBeWatched(*node.work.kernel)) continue;
    const void* module = node.work.kernel->code->loaded().module;
    // A node that the call leaves as it is stays as it was made.
    const auto inIt = [&](const Code* code) { return code->loaded().module == module; };
    if (!wanted.contains(module) && std::ranges::none_of(present, inIt)) wanted.insert(module);
  }
  for (const void* module : wanted) {
    if (Patching::instance().need(call, const_cast<void*>(module)) == nullptr) patched_.insert(module);
  }
}

void GraphMaking::made(Handle executable) {
  if (Executable* known = call_.detector().graphs().findExecutable(executable))
    known->madePatched = std::move(patched_);
}

}  // namespace cusan
