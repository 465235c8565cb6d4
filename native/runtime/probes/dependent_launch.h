// Tells the device which kernel a programmatic dependent launch may overlap. See `Dependency` in device/abi.h.
#pragma once

#include "runtime/engine/call.h"
#include "runtime/kernels/launch.h"

namespace cusan::probes {

/// Spans any launch. It does nothing unless kernels are checked exactly.
class StreamLaunch {
 public:
  /// Before the launch takes its place in the order. `isDependent` if it allows programmatic stream serialization.
  StreamLaunch(Call& call, StreamHandle stream, const Code* code, bool isDependent);

  /// `launch` hands it to the driver.
  bool around(auto launch) {
    void* entry = primary_ != nullptr ? announce() : nullptr;
    const bool launched = launch();
    if (entry != nullptr) write(entry, 0);
    return launched;
  }

  /// After it has taken its place.
  void queued();

 private:
  /// Returns the word that must be cleared after the launch, or null.
  void* announce();
  void write(void* word, uint64_t value);

  Call& call_;
  StreamHandle stream_;
  const Code* code_;
  const Code* primary_ = nullptr;
  bool captured_ = false;
};

}  // namespace cusan::probes
