#include "runtime/kernels/plan.h"

#include "runtime/common/options.h"
#include "runtime/kernels/patching.h"
#include "runtime/kernels/tensor_maps.h"
#include "runtime/libraries/library_call.h"
#include "runtime/patched/loading.h"
#include "runtime/report/gaps.h"

namespace cusan {
namespace {

Operation operationOf(const KernelLaunch& launch, Basis basis, Site* site = nullptr) {
  return {.stack = launch.stack,
          .name = launch.code->name.c_str(),
          .kernel = true,
          .basis = basis,
          .lookout = site != nullptr ? &site->lookout : nullptr};
}

std::span<const uint64_t> wordsOf(const KernelLaunch& launch) {
  return launch.words ? std::span(*launch.words) : std::span<const uint64_t>();
}

Touches touchesOf(Detector& detector, const KernelLaunch& launch, const Pattern& pattern, const Pointers& pointers,
                  const Operation& operation) {
  const auto& parameters = launch.code->parameters;
  auto touches = pattern.over(pointers, detector.allocations(),
                              parameters ? std::span(*parameters) : std::span<const Parameter>(), operation);
  if (!launch.code->takesTensorMaps) return touches;
  for (const auto& [word, region] : TensorMaps::instance().in(pointers.words)) {
    const auto known = launch.code->writesThroughMap.find(word);
    const bool writes = known == launch.code->writesThroughMap.end() || known->second;
    touches.push_back({region, detector.spaceOf({region, false}), writes ? Direction::Write : Direction::Read,
                       operationOf(launch, Basis::Bounded)});
  }
  return touches;
}

void applyFormulas(Call& call, KernelLaunch& launch, const LaunchRequest& request) {
  const Formulas& formulas = *launch.code->formulas;
  Variables variables;
  for (const KernelPointer& pointer : formulas.pointers) {
    if (pointer.variable.empty()) continue;
    call.unlock();
    const Range range = launch.code->variable(pointer.variable.c_str());
    if (range.size() == 0) continue;
    addVariable(call.detector().allocations(), range, pointer.variable.c_str(), Space::Device);
    variables[pointer.variable] = range.begin;
  }
  launch.byFormulas = touchesOf(formulas, {request.shape, request.arguments}, variables, call.detector().allocations(),
                                operationOf(launch, Basis::Exact));
  const auto exact = [](const Touch& touch) { return touch.operation.basis == Basis::Exact; };
  launch.proved = !formulas.untraced && std::ranges::all_of(*launch.byFormulas, exact);
}

/// Whether no report or gap would rest on the forecast, and no work comes near it for the first time.
bool isOutOfTheWay(Detector& detector, const Work& work, const Standing& standing, const Lookout& lookout) {
  Judge& judge = detector.judge();
  if (!judge.busyBeside(standing.clock, standing.over)) return true;
  return std::ranges::all_of(work.touches, [&](const Touch& touch) {
    return judge.rivalsOf(touch.region, touch.direction, standing).empty() &&
           (lookout.contended || judge.neighboursOf(touch, standing).empty());
  });
}

}  // namespace

KernelLaunch describeLaunch(Call& call, const LaunchRequest& request) {
  call.unlock();
  KernelLaunch launch{.code = Codes::instance().find(request.function), .shape = request.shape};
  patched::prepare(launch.code);
  launch.inLibrary = LibraryCall::current() != nullptr;
  if (launch.code == nullptr || launch.inLibrary) return launch;
  launch.stack = Stacks::here();
  // While it tunes, XLA holds a stream back with this kernel, which only polls a flag that the host polls too.
  launch.proved = launch.code->name == std::string_view("stream_executor::gpu::DelayKernel");
  if (launch.proved) return launch;
  const Formulas* formulas = launch.code->formulas;
  if (formulas != nullptr && (request.arguments != nullptr || formulas->pointers.empty()))
    applyFormulas(call, launch, request);
  const bool hasUnwatched = launch.code->hasUnwatched();
  if (!launch.proved || hasUnwatched) launch.words = launch.code->pack(request.arguments, request.extra);
  if (!hasUnwatched) return launch;
  launch.device = Streams::currentDevice();
  if (!launch.proved) launch.constants = placeConstants(call, launch);
  return launch;
}

bool mayBeWatched(const KernelLaunch& launch) {
  if (launch.code == nullptr || launch.proved || launch.inLibrary) return false;
  // Where no entry point has named their operands: cuBLAS's make tensor copies alone, and NCCL's wait for other ranks.
  if (launch.code->name.starts_with("nvjet") || launch.code->name.starts_with("ncclDev")) return false;
  return Patching::instance().observer() != nullptr &&
         (launch.code->formulas == nullptr || !launch.code->formulas->probed);
}

Plan planLaunch(Detector& detector, const KernelLaunch& launch, const Standing& standing) {
  Plan plan{&launch};
  if (launch.proved || launch.inLibrary) {
    if (launch.byFormulas) plan.work.touches = *launch.byFormulas;
    plan.counter = Counter::ProvedLaunches;
    return plan;
  }
  if (!mayBeWatched(launch)) {
    const bool able = Patching::instance().observer() != nullptr;
    giveUp(detector, plan, able ? "it cannot be watched" : Patching::instance().whyNoObserver());
    return plan;
  }
  Site& site = launch.code->sites[launch.stack];
  plan.wantsLook = true;
  if (launch.words && !options().observeAll) {
    const Pointers pointers(*launch.words, detector.allocations());
    const auto [pattern, due, dataMayDiffer] = site.forecast(launch.shape, pointers, detector.allocations());
    if (pattern != nullptr) {
      Operation operation = operationOf(launch, Basis::Reused, &site);
      operation.dataMayDiffer = dataMayDiffer;
      plan.work.touches = touchesOf(detector, launch, *pattern, pointers, operation);
      plan.counter = Counter::ReusedLaunches;
      plan.wantsLook = due || !isOutOfTheWay(detector, plan.work, standing, site.lookout);
    }
  }
  if (site.stalls) giveUp(detector, plan, "an earlier launch did not end while it was waited for");
  return plan;
}

void adopt(Detector& detector, Plan& plan, Sighting sighting, bool whole) {
  const KernelLaunch& launch = *plan.launch;
  Site& site = launch.code->sites[launch.stack];
  const Allocations& allocations = detector.allocations();
  const Pointers pointers(wordsOf(launch), allocations);
  if (!TensorMaps::instance().in(pointers.words).empty()) {
    launch.code->takesTensorMaps = true;
    if (sighting.hidden == Sighting::Hidden::BehindIdlePointers) sighting.hidden = Sighting::Hidden::Nothing;
  }
  const Operation operation = operationOf(launch, Basis::Exact, &site);
  const auto take = [&](const Pattern& pattern) {
    plan.work.touches = touchesOf(detector, launch, pattern, pointers, operation);
  };
  const bool lost = sighting.hidden == Sighting::Hidden::Anywhere;
  if (whole && !lost && launch.words) {
    take(site.learn(launch.shape, pointers, std::move(sighting), allocations, launch.code->lessons));
  } else {
    take(site.describe(pointers, std::move(sighting), allocations));
  }
  // Host code may use the rest of that memory at any time, and a race with it is reported at once.
  const auto shared = [](const Touch& touch) { return touch.space != Space::Device; };
  if (std::ranges::any_of(plan.work.touches, shared)) site.lookout.contended = true;
  if (lost)
    plan.work.unchecked = detector.noteOnce("kernel " + launch.code->name + " touched too much to note it all.");
  plan.counter = lost ? Counter::UncheckedLaunches : Counter::ObservedLaunches;
  plan.wantsLook = false;
}

void giveUp(Detector& detector, Plan& plan, const char* why) {
  plan.wantsLook = false;
  if (plan.counter == Counter::ReusedLaunches) return;
  const KernelLaunch& launch = *plan.launch;
  if (launch.byFormulas) plan.work.touches = *launch.byFormulas;
  if (launch.byFormulas && !launch.code->formulas->untraced) return;
  const std::string name = launch.code != nullptr ? launch.code->name : "of unknown name";
  plan.work.unchecked = detector.noteOnce("kernel " + name + " was not checked: " + why + ".");
  if (Patching::instance().observer() == nullptr && !Codes::instance().anyFormulas()) {
    writeGap(Gap::UnseenKernels, Words() << "No kernel was checked: " << why << ".");
  }
  // Host code may race with it, wherever its pointers lead into memory that the host can reach.
  if (!launch.byFormulas) plan.work.touches = hostVisibleThrough(detector, launch, Basis::Bounded);
}

Touches hostVisibleThrough(Detector& detector, const KernelLaunch& launch, Basis basis) {
  Touches touches;
  const Pointers pointers(wordsOf(launch), detector.allocations());
  for (const Allocation* holder : pointers.holders) {
    if (holder == nullptr || holder->space == Space::Device) continue;
    touches.push_back({holder->range, holder->space, Direction::Write, operationOf(launch, basis)});
  }
  return touches;
}

}  // namespace cusan
