#include "runtime/probes/dependent_launch.h"

#include "runtime/kernels/codes.h"
#include "runtime/probes/device.h"
#include "runtime/probes/session.h"

namespace cusan::probes {
namespace {

struct LastLaunch {
  const Code* code = nullptr;
  uint64_t tick = 0;
  bool captured = false;
};

/// The detector's lock guards it.
LastLaunch& lastLaunchOn(Lane lane) {
  static std::map<Lane, LastLaunch>* launches = nullptr;
  if (launches == nullptr) launches = new std::map<Lane, LastLaunch>;
  return (*launches)[lane];
}

}  // namespace

StreamLaunch::StreamLaunch(Call& call, StreamHandle stream, const Code* code, bool isDependent)
    : call_(call), stream_(stream), code_(code) {
  if (!isDependent || code == nullptr || !checksExactly()) return;
  Detector& detector = call.detector();
  captured_ = detector.capturing(stream);
  const Lane lane = detector.streams().find(stream).lane;
  const LastLaunch last = lastLaunchOn(lane);
  // Other work since, or a wait by the host, leaves no kernel to overlap.
  if (detector.workIn(stream).at(lane) != last.tick || captured_ != last.captured) return;
  if (captured_ || !detector.nextOn(stream).over.covers({lane, last.tick})) primary_ = last.code;
}

void StreamLaunch::queued() {
  if (!checksExactly()) return;
  Detector& detector = call_.detector();
  const Lane lane = detector.streams().find(stream_).lane;
  lastLaunchOn(lane) = {code_, detector.workIn(stream_).at(lane), detector.capturing(stream_)};
}

void StreamLaunch::write(void* word, uint64_t value) {
  Device::call("cuStreamWriteValue64_v2", stream_, word, value, 0);
}

void* StreamLaunch::announce() {
  call_.unlock();
  void* primaryModule = primary_->loaded().module;
  void* secondaryModule = code_->loaded().module;
  device::Dependency keys{};
  device::State* state = nullptr;
  withDevice([&](Device& device) {
    keys = {device.keyOf(secondaryModule, code_->mangledName), device.keyOf(primaryModule, primary_->mangledName)};
    state = device.state();
  });
  if (keys.secondary == 0 || !sessionOptions().checks(primary_->name)) return nullptr;
  if (captured_ || keys.primary == 0) {
    reportFailure("Kernel " + code_->name + " was not checked in full: it may overlap " + primary_->name +
                  (captured_ ? " in a graph. Launch the two in a stream" : ", which has no probes. Check both") +
                  ", or name either in CUSAN_KERNELS_EXCLUDE.");
    return nullptr;
  }
  device::Dependency* entry = &state->dependencies[device::dependencyIndex(keys.secondary)];
  write(&entry->primary, keys.primary);
  write(&entry->secondary, keys.secondary);
  return &entry->secondary;
}

}  // namespace cusan::probes
