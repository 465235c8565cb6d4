#include "runtime/probes/dependent_launch.h"

#include "runtime/kernels/codes.h"
#include "runtime/probes/device.h"
#include "runtime/probes/session.h"

namespace cusan::probes {
namespace {

/// A kernel that has had a programmatic event. The device knows only its latest launch, so it must not start again
/// before the launch that depends on that one is over.
struct Signaller {
  Moment latest{};
  Primary dependent{};
};

struct History {
  std::map<Lane, Primary> lastOnLane;
  std::map<const Code*, Signaller> signallers;
};

/// The detector's lock guards it.
History& history() {
  static History* all = nullptr;
  if (all == nullptr) all = new History;
  return *all;
}

constexpr std::string_view kInGraph = " in a graph. Launch the two in a stream";
constexpr std::string_view kLaunchedAgain =
    ", which is launched again meanwhile. Let that kernel's next launch wait for this one";

void admit(const Code& secondary, const Code& primary, std::string_view obstacle) {
  reportFailure("Kernel " + secondary.name + " was not checked in full: it may overlap " + primary.name +
                std::string(obstacle) + ", or name either in CUSAN_KERNELS_EXCLUDE.");
}

/// 0 for a kernel that is not checked. It calls the driver.
uint64_t keyOf(const Code& code) {
  void* module = code.loaded().module;
  uint64_t key = 0;
  withDevice([&](Device& device) { key = device.keyOf(module, code.mangledName); });
  return key;
}

bool isWanted(const Code* code) { return code != nullptr && sessionOptions().checks(code->name); }

}  // namespace

StreamLaunch::StreamLaunch(Call& call, StreamHandle stream, const Code* code, const Overlap& overlap)
    : call_(call), stream_(stream), code_(code), overlap_(overlap), isChecked_(checksExactly()) {
  if (!overlap.isDependent || !isChecked_) return;
  Detector& detector = call.detector();
  const Moment now = detector.lastOn(stream);
  const Primary last = history().lastOnLane[now.lane];
  // Other work since, or a wait by the host, leaves no kernel to overlap.
  if (now != last.moment || detector.capturing(stream) != last.captured) return;
  if (last.captured || !detector.nextOn(stream).over.covers(last.moment)) mayOverlap(last);
}

void StreamLaunch::mayOverlap(const Primary& primary) {
  if (isChecked_ && code_ != nullptr && isWanted(primary.code)) primaries_.push_back(primary);
}

void StreamLaunch::queued() {
  if (!isChecked_) return;
  Detector& detector = call_.detector();
  const Primary launch{code_, detector.lastOn(stream_), detector.capturing(stream_)};
  history().lastOnLane[launch.moment.lane] = launch;
  if (launch.captured) return;
  auto& signallers = history().signallers;
  if (overlap_.programmaticEvent != nullptr) signallers.try_emplace(code_);
  if (const auto own = signallers.find(code_); own != signallers.end()) {
    const Primary dependent = std::exchange(own->second, {launch.moment}).dependent;
    if (dependent.code != nullptr && !detector.aheadIn(stream_).covers(dependent.moment)) {
      admit(*dependent.code, *code_, kLaunchedAgain);
    }
  }
  if (const auto primary = signallers.find(announced_); announced_ != nullptr && primary != signallers.end()) {
    primary->second.dependent = launch;
  }
}

void StreamLaunch::write(void* word, uint64_t value) {
  Device::call("cuStreamWriteValue64_v2", stream_, word, value, 0);
}

/// Recorded again, the event fires only once the kernel has ended and its records are all in the shadow. CUDA allows a
/// programmatic event to be that late.
void StreamLaunch::delayEvent() {
  const bool captured = call_.detector().capturing(stream_);
  call_.unlock();
  if (!captured && code_ != nullptr && keyOf(*code_) != 0) {
    Device::call("cuEventRecord", overlap_.programmaticEvent, stream_);
  }
}

std::string_view StreamLaunch::obstacleTo(const Primary& primary, bool hasProbes) {
  if (primary.captured) return kInGraph;
  if (!hasProbes) return ", which has no probes. Check both";
  if (announced_ != nullptr) return " and another kernel at once. Wait for one of them by an ordinary event";
  call_.detector();
  const auto signaller = history().signallers.find(primary.code);
  return signaller != history().signallers.end() && signaller->second.latest != primary.moment ? kLaunchedAgain : "";
}

void* StreamLaunch::announce() {
  call_.unlock();
  device::Dependency keys{keyOf(*code_), 0};
  if (keys.secondary == 0) return nullptr;
  for (const Primary& primary : primaries_) {
    const uint64_t key = keyOf(*primary.code);
    const std::string_view obstacle = obstacleTo(primary, key != 0);
    call_.unlock();
    if (!obstacle.empty()) {
      admit(*code_, *primary.code, obstacle);
      continue;
    }
    if (overlap_.firesAtStart) {
      admit(*code_, *primary.code, ", and so may whatever waits for its own event. Use an ordinary event");
    }
    announced_ = primary.code;
    keys.primary = key;
  }
  if (announced_ == nullptr) return nullptr;
  device::Dependency* entry = nullptr;
  withDevice([&](Device& device) { entry = &device.state()->dependencies[device::dependencyIndex(keys.secondary)]; });
  write(&entry->primary, keys.primary);
  write(&entry->secondary, keys.secondary);
  return &entry->secondary;
}

void admitOverlapsIn(Call& call, Handle executable) {
  const Executable* known = checksExactly() ? call.detector().graphs().findExecutable(executable) : nullptr;
  if (known == nullptr) return;
  std::set<std::pair<const Code*, const Code*>> pairs;
  const std::span nodes = known->graph.nodes();
  for (const Graph::Node& node : nodes) {
    for (const size_t port : node.after) {
      if (nodes[port].edge != Edge::Programmatic) continue;
      const auto& primary = nodes[nodes[port].after[0]].work.kernel;
      if (node.work.kernel && primary) pairs.emplace(node.work.kernel->code, primary->code);
    }
  }
  call.unlock();
  for (const auto& [secondary, primary] : pairs) {
    if (secondary != nullptr && isWanted(primary) && keyOf(*secondary) != 0) admit(*secondary, *primary, kInGraph);
  }
}

}  // namespace cusan::probes
