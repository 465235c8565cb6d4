// Page guards: pinned memory is protected while work on it is pending, so that any code's access to it faults.
// docs/reference/accesses.md says what they see. Each function takes the guards' own lock.
#pragma once

#include <span>

#include "runtime/host/watcher.h"

namespace cusan::guards {

/// As in `Watcher`.
void allocated(const Allocation& allocation);
void released(const Allocation& allocation);
void markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation);
void markOnHost(const Touch& touch, uint32_t operation);
void acquire(const VectorClock& clock);
void willWait(const VectorClock& clock);
void lendAll();

/// Whether all of `range` can be guarded.
bool canGuard(Range range);
/// From now on no guard outlasts its work.
void stopLingering();
/// Before the calling thread makes another.
void beforeNewThread();

/// Around the code of CUDA, MPI and this runtime, for which guards open. They nest. Protections change at the end of
/// the outermost, so work that is queued and waited for in one call costs nothing.
void enterLibrary();
void leaveLibrary();

void functionQueued(HostFunction::Turn& turn);

/// Spans one run of a host function on the calling thread.
class InFunction {
 public:
  explicit InFunction(const HostFunction::Turn& turn);
  ~InFunction();
  InFunction(const InFunction&) = delete;
  InFunction& operator=(const InFunction&) = delete;

 private:
  /// The driver may call it from within one of the program's calls.
  unsigned outerDepth_;
  const HostFunction::Turn* outerTurn_;
};

/// Quick, and false only if no byte of `range` has ever had a guard.
bool mayHold(Range range);

/// The system fails a call on a guarded buffer, where code would fault. This opens buffers for as long as it lives.
class SystemCall {
 public:
  SystemCall() = default;
  ~SystemCall();
  SystemCall(const SystemCall&) = delete;
  SystemCall& operator=(const SystemCall&) = delete;

  void lend(Range buffer, Direction direction);
  /// Opens every guard. False if there is none.
  bool lendAll();
  /// Reports the races of what the call turned out to do.
  void made(Range bytes, Direction direction) const;

 private:
  bool lent_ = false;
};

}  // namespace cusan::guards
