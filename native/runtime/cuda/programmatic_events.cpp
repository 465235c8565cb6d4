#include "runtime/cuda/programmatic_events.h"

namespace cusan {
namespace {

/// Its address is the handle of an event of the detector's own, which is recorded after the kernel.
class KernelEnd {
 public:
  KernelEnd(Detector& detector, StreamHandle stream, const Code* code) : detector_(detector) {
    detector.recordEvent(this, stream);
    primary = {code, detector.lastOn(stream), detector.capturing(stream)};
  }
  ~KernelEnd() { detector_.destroyEvent(this); }
  KernelEnd(const KernelEnd&) = delete;
  KernelEnd& operator=(const KernelEnd&) = delete;

  probes::Primary primary;

 private:
  Detector& detector_;
};

struct Ends {
  std::map<Handle, std::shared_ptr<KernelEnd>> byEvent;
  /// Those that each lane has waited for since its last kernel.
  std::map<Lane, std::vector<std::shared_ptr<KernelEnd>>> awaited;
};

/// Null until a program has such an event. The detector's lock guards it, and it is never destroyed.
constinit Ends* ends = nullptr;

}  // namespace

void noteProgrammaticEvent(Detector& detector, Handle event, StreamHandle stream, const Code* code) {
  if (ends == nullptr) ends = new Ends;
  ends->byEvent[event] = std::make_shared<KernelEnd>(detector, stream, code);
}

void forgetProgrammaticEvent(Detector&, Handle event) {
  if (ends != nullptr) ends->byEvent.erase(event);
}

void awaitIfProgrammatic(Detector& detector, StreamHandle stream, Handle event) {
  if (ends == nullptr || !ends->byEvent.contains(event)) return;
  auto& awaited = ends->awaited[detector.streams().find(stream).lane];
  if (std::ranges::find(awaited, ends->byEvent[event]) == awaited.end()) awaited.push_back(ends->byEvent[event]);
}

void followPrimaries(Detector& detector, StreamHandle stream, probes::StreamLaunch& launch) {
  if (ends == nullptr) return;
  for (const auto& end : std::exchange(ends->awaited[detector.streams().find(stream).lane], {})) {
    const probes::Primary& primary = end->primary;
    if (primary.captured != detector.capturing(stream)) continue;
    if (!primary.captured && detector.aheadIn(stream).covers(primary.moment)) continue;
    launch.mayOverlap(primary);
    detector.streamWaitsForEvent(stream, end.get());
  }
}

}  // namespace cusan
