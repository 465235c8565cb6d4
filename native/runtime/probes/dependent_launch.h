// Tells the device which kernel a programmatic dependent launch may overlap. See `Dependency` in device/abi.h.
#pragma once

#include "runtime/engine/call.h"
#include "runtime/kernels/launch.h"

namespace cusan::probes {

/// A launch that a later one may overlap.
struct Primary {
  const Code* code = nullptr;
  Moment moment{};
  bool captured = false;
};

/// What a launch's attributes say of overlap.
struct Overlap {
  /// It allows programmatic stream serialization.
  bool isDependent = false;
  Handle programmaticEvent = nullptr;
  Handle launchCompletionEvent = nullptr;
  /// Whether one of the two fires as the blocks start.
  bool firesAtStart = false;
};

/// Spans any launch. It does nothing unless kernels are checked exactly.
class StreamLaunch {
 public:
  /// Before the launch takes its place in the order.
  StreamLaunch(Call& call, StreamHandle stream, const Code* code, const Overlap& overlap);

  /// Its stream has waited for that launch's programmatic event.
  void mayOverlap(const Primary& primary);

  /// `launch` hands it to the driver.
  bool around(auto launch) {
    void* entry = !primaries_.empty() ? announce() : nullptr;
    const bool launched = launch();
    if (entry != nullptr) write(entry, 0);
    if (launched && isChecked_ && overlap_.programmaticEvent != nullptr) delayEvent();
    return launched;
  }

  /// After it has taken its place.
  void queued();

 private:
  /// Returns the word that must be cleared after the launch, or null.
  void* announce();
  /// Why the device cannot hold the launch against that one. Empty if it can.
  [[nodiscard]] std::string_view obstacleTo(const Primary& primary, bool hasProbes);
  void delayEvent();
  void write(void* word, uint64_t value);

  Call& call_;
  StreamHandle stream_;
  const Code* code_;
  Overlap overlap_;
  bool isChecked_;
  std::vector<Primary> primaries_;
  /// The kernel that the device has been told of.
  const Code* announced_ = nullptr;
};

/// At a launch of the graph: names the checked kernels that its programmatic edges let overlap.
void admitOverlapsIn(Call& call, Handle executable);

}  // namespace cusan::probes
