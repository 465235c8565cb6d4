// Shows ThreadSanitizer the work that touches host-visible memory, so that it can check host code against it.
// Each lane is a fiber, and has a second one for its host functions. No ordering rule lives here: who follows whom is
// read off the model's vector clocks.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>

#include "runtime/common/lock.h"
#include "runtime/host/tsan/large_ranges.h"
#include "runtime/host/watcher.h"

namespace cusan {

/// What a program counter in one of ThreadSanitizer's stacks stands for.
struct Marker {
  enum class Kind : uint8_t {
    Access,
    /// An access that follows a host function which was running when it was marked.
    AccessAfterRunning,
    /// The outermost frame of a host function.
    HostFunction,
  };
  Kind kind;
  uint32_t operation;
};

class Shadow final : public Watcher {
 public:
  [[nodiscard]] const char* name() const override { return "tsan"; }
  void driverLoaded() override;

  void markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) override;
  void markOnHost(const Touch& touch, uint32_t operation) override;
  void acquire(const VectorClock& clock) override;
  void willWait(const VectorClock&) override {}
  void lendAll() override;

  /// CUDA hands freed memory to the next thread that asks, and ThreadSanitizer does not see its locks.
  void allocated(const Allocation& allocation) override;
  void released(const Allocation& allocation) override;

  void expect(HostFunction& function, Moment moment, const VectorClock& clock,
              std::optional<uint32_t> operation) override;
  /// The calling thread's own accesses must be unwatched.
  void runHostFunction(HostFunction& function, void (*body)(void*), void* context) override;
  std::optional<VectorClock> takeSeenByHostFunctions() override;

  static std::optional<Marker> markerAt(uintptr_t pc);

 private:
  /// A wait for older work than this is taken as a wait for the oldest that is remembered.
  static constexpr size_t kRemembered = 1024;

  struct Fiber {
    void* handle = nullptr;
    /// A ring of the ticks of its work. Each entry's address is what that work released.
    std::array<uint64_t, kRemembered> ticks{};
    uint64_t count = 0;
    uint64_t firstTick = 0;
    /// What its latest work follows. Kept up only while a host function is queued.
    VectorClock follows;

    void release(uint64_t tick);
    void acquireUpTo(uint64_t tick);
  };
  /// By lane. A deque keeps addresses as it grows.
  using Fibers = std::deque<Fiber>;

  static Fiber& fiberOf(Fibers& fibers, Lane lane);
  bool callerIsAlone();
  void follow(const VectorClock& clock);
  void* beginTurn(HostFunction::Turn& turn);
  void endTurn(const HostFunction::Turn& turn);

  SilentLock lock_;
  Fibers accesses_;
  Fibers functions_;
  /// The work that has been given to fibers, and that which some thread has waited for.
  VectorClock given_;
  VectorClock acquired_;
  size_t queuedFunctions_ = 0;
  std::vector<Moment> runningFunctions_;
  VectorClock seen_;
  std::atomic<bool> seenMore_ = false;
  char allocator_ = 0;
  LargeRanges largeRanges_;
};

}  // namespace cusan
