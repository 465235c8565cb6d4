// Shows ThreadSanitizer the work that touches host-visible memory, so that it can check host code against it.
// Each lane is a fiber, and has a second one for its host functions. No ordering rule lives here: who follows whom is
// read off the model's vector clocks.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <optional>

#include "runtime/common/lock.h"
#include "runtime/engine/vector_clock.h"
#include "runtime/engine/work.h"

namespace cusan {

/// A function of the program's that CUDA calls on a thread of its own when a stream gets there.
struct HostFunction {
  /// One run that has been queued.
  struct Turn {
    Moment moment;
    VectorClock clock;
    std::optional<uint32_t> operation;
  };

  void* function = nullptr;
  void* data = nullptr;
  Operation operation{};
  /// It is in no graph, so it can be freed once it has run.
  bool once = false;
  std::list<Turn> turns{};
};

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

/// Has a lock of its own: the detector's may be held by a thread that is waiting for a host function.
class Shadow {
 public:
  /// An access by the work at `moment`, which follows `clock` and all that the calling thread has done.
  void markOnLane(Moment moment, const VectorClock& clock, const Region& region, Direction direction,
                  uint32_t operation);
  /// An access that the calling thread makes within a `Call`.
  static void markOnHost(const Region& region, Direction direction, uint32_t operation);
  /// Makes the calling thread follow the work that `clock` covers.
  void acquire(const VectorClock& clock);

  /// CUDA hands freed memory to the next thread that asks, and ThreadSanitizer does not see its locks.
  void released(Space space);
  void allocated(Space space);

  /// Queues a run of `function`, as the work at `moment`.
  void expect(HostFunction& function, Moment moment, const VectorClock& clock, std::optional<uint32_t> operation);
  /// Calls `body(context)` as the next run of `function`. The calling thread's own accesses must be unwatched.
  void runHostFunction(HostFunction& function, void (*body)(void*), void* context);
  /// The work that host functions have followed since the last call.
  std::optional<VectorClock> takeSeenByHostFunctions();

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
  void follow(const VectorClock& clock);
  void* beginTurn(HostFunction::Turn& turn);
  void endTurn(const HostFunction::Turn& turn);

  SilentLock lock_;
  Fibers accesses_;
  Fibers functions_;
  size_t queuedFunctions_ = 0;
  std::vector<Moment> runningFunctions_;
  VectorClock seen_;
  std::atomic<bool> seenMore_ = false;
  char allocator_ = 0;
};

}  // namespace cusan
