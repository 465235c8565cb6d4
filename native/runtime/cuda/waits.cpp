#include "runtime/cuda/waits.h"

#include <bit>
#include <unordered_map>

#include "runtime/host/other_threads.h"

namespace cusan {
namespace {

/// By place. The detector's lock guards it, and it is never destroyed.
constinit std::unordered_map<const Stack*, uint64_t>* waits = nullptr;

bool isDue(uint64_t number) {
  return number == 2 || (std::has_single_bit(number) && std::countr_zero(number) % 2 == 0);
}

}  // namespace

void holdBack(Context& cusan, const VectorClock& work) {
  const Stack* place = Stacks::here();
  Detector& detector = cusan.call.detector();
  if (waits == nullptr) waits = new std::unordered_map<const Stack*, uint64_t>;
  if (!isDue(++(*waits)[place])) return;
  detector.judge().awaitedUntold(work);
  // A copy with nothing before it is mostly a thread's preparation, and its real work is yet to come.
  const Stake stake = detector.isFinished(work) ? Stake::Small : Stake::Large;
  cusan.call.unlock();
  if (letOtherThreadsRun(stake)) return;
  cusan.call.detector();
  --(*waits)[place];
}

void endWait(Context& cusan, const VectorClock& work) {
  if (!cusan->isFinished(work)) holdBack(cusan, work);
  cusan->hostWaits(work);
}

}  // namespace cusan
