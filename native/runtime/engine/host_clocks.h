// What each of the host's threads knows to be finished. One thread can tell another in ways that no library sees, such
// as an atomic flag, but only between its calls. So a thread's clock is what all threads had waited for when its
// present call began, and what it has waited for itself since.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "runtime/engine/vector_clock.h"

namespace cusan {

class HostClocks {
 public:
  /// A thread within one call. Making it takes no lock.
  struct Caller {
    uint64_t since = waits.load(std::memory_order_acquire);
    /// Only once another thread's wait has ended during the call.
    std::optional<VectorClock> own{};
  };

  /// Whose call is being modelled, from now on. With null, that of a thread which knows all.
  void serve(Caller* caller) {
    caller_ = caller;
    const uint64_t now = waits.load(std::memory_order_relaxed);
    if (caller == nullptr || caller->own || caller->since == now) return;
    caller->own = before_[std::max(caller->since, now - std::min(now, kRemembered)) % kRemembered];
  }

  void waitFor(const VectorClock& work) {
    if (callerLags()) caller_->own->join(work);
    if (common_.covers(work)) return;
    const uint64_t number = waits.load(std::memory_order_relaxed);
    before_[number % kRemembered] = common_;
    common_.join(work);
    waits.store(number + 1, std::memory_order_release);
    if (caller_ != nullptr) caller_->since = number + 1;
  }

  [[nodiscard]] bool callerLags() const { return caller_ != nullptr && caller_->own; }
  [[nodiscard]] const VectorClock& callers() const { return callerLags() ? *caller_->own : common_; }
  /// What some thread has waited for.
  [[nodiscard]] const VectorClock& common() const { return common_; }

 private:
  /// A call that outlasts more waits than this knows of the earliest of them.
  static constexpr uint64_t kRemembered = 256;
  static inline constinit std::atomic<uint64_t> waits = 0;

  VectorClock common_;
  /// A ring of what `common_` was before each wait.
  std::array<VectorClock, kRemembered> before_;
  Caller* caller_ = nullptr;
};

}  // namespace cusan
