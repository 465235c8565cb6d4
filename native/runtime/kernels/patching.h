// Which modules are patched, and when. Patching is by module, slows all its kernels, and waits for the whole context.
#pragma once

#include <map>

#include "runtime/engine/call.h"
#include "runtime/observer/observer.h"

namespace cusan {

/// Has a lock, which is taken before the detector's. All but `start`, `observer`, `finish` and `tick` need it.
class Patching : public SilentLock {
 public:
  static Patching& instance();

  /// Loads the library that CUSAN_OBSERVER names, before the driver starts.
  void start();
  /// Null if launches cannot be watched.
  [[nodiscard]] observer::Observer* observer() const { return observer_; }
  [[nodiscard]] const char* whyNoObserver() const { return whyNot_.c_str(); }

  /// Null, or why the module is not patched.
  const char* need(Call& call, void* module);
  /// One of its kernels is about to run unwatched. Takes the patches out, unless they are likely to be needed soon.
  void spare(Call& call, void* module);
  /// For a graph that cannot run patched. They leave the patches in if the device does not come to rest.
  void takeOut(Call& call, void* module);
  void takeAllOut(Call& call);
  /// Whether the device comes to rest by itself. A stream may be waiting for what the caller does next, and the
  /// driver's own wait would then never end.
  bool drains(Call& call);
  /// As the process ends. If the API has refused every module, as on a GPU that it does not support, says so.
  void finish() const;
  /// Counts a launch, which is how time is told here.
  void tick() { now_.fetch_add(1, std::memory_order_relaxed); }

 private:
  struct History {
    uint64_t unpatched = 0;
    /// Its unwatched launches since it was last needed, and how many its patches stay for.
    uint64_t spared = 0;
    uint64_t patience = 0;
  };

  std::atomic_flag started_;
  observer::Observer* observer_ = nullptr;
  std::string whyNot_ = "launches are watched only under raceboard run, with the Compute Sanitizer API";
  /// Why the API first refused a module.
  std::string refusal_;
  bool hasPatched_ = false;
  std::atomic<uint64_t> now_ = 0;
  std::map<void*, History> modules_;
  /// The last wait for the device ran out.
  bool stuck_ = false;
};

}  // namespace cusan
