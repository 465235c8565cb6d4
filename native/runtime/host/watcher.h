// Who checks host code against the streams' work on host-visible memory: ThreadSanitizer where it is linked in, page
// guards elsewhere. No ordering rule lives in a watcher: who follows whom is read off the engine's vector clocks.
#pragma once

#include <list>
#include <optional>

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
    /// For page guards: what was over for the host as it was queued, by a wait or by another function's start.
    VectorClock finished{};
  };

  void* function = nullptr;
  void* data = nullptr;
  Operation operation{};
  /// It is in no graph, so it can be freed once it has run.
  bool once = false;
  std::list<Turn> turns{};
};

/// All but `runHostFunction` are called with the detector locked. A watcher has a lock of its own, since the thread
/// that holds the detector's may be waiting for a host function.
class Watcher {
 public:
  /// Each build of the runtime defines it once.
  static Watcher& instance();
  virtual ~Watcher() = default;

  /// The run's `host` setting, which says what kinds of race it could see.
  [[nodiscard]] virtual const char* name() const = 0;

  /// A cudart has just loaded the driver. Needs no lock.
  virtual void driverLoaded() {}

  /// An access by the work at `moment`, which follows `clock` and all that the calling thread has done.
  virtual void markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) = 0;
  /// An access that the calling thread makes itself within a call, as MPI_Send does.
  virtual void markOnHost(const Touch& touch, uint32_t operation) = 0;
  /// The calling thread has waited for the work that `clock` covers.
  virtual void acquire(const VectorClock& clock) = 0;

  /// The calling thread is about to block until then.
  virtual void willWait(const VectorClock& clock) = 0;
  /// Before a call of MPI, which may hand any buffer to the system or to another process. Needs no lock.
  virtual void lendAll() = 0;

  /// After CUDA has allocated or registered it.
  virtual void allocated(const Allocation& allocation) = 0;
  /// Before CUDA takes it back.
  virtual void released(const Allocation& allocation) = 0;

  /// Queues a run of `function`, as the work at `moment`.
  virtual void expect(HostFunction& function, Moment moment, const VectorClock& clock,
                      std::optional<uint32_t> operation) = 0;
  /// On CUDA's thread, outside any `Call`: calls `body(context)` as the next run of `function`.
  virtual void runHostFunction(HostFunction& function, void (*body)(void*), void* context) = 0;
  /// The work that host functions have followed since the last call.
  virtual std::optional<VectorClock> takeSeenByHostFunctions() = 0;
};

/// Between the two, what the calling thread does to memory is CUDA's, MPI's or this runtime's, and is not watched.
/// The calls nest. Each build of the runtime defines them once.
void ignoreAccesses();
void watchAccesses();

/// Ignores accesses for as long as it lives.
struct Unwatched {
  Unwatched() { ignoreAccesses(); }
  ~Unwatched() { watchAccesses(); }
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
};

}  // namespace cusan
