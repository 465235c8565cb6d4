// The watcher of a program that was not rebuilt: page guards on pinned memory.
#include "runtime/host/watcher.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "runtime/host/guards/guards.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

class GuardWatcher final : public Watcher {
 public:
  [[nodiscard]] const char* name() const override { return "pinned"; }

  void markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) override {
    if (touch.space == Space::Managed && !std::exchange(hasToldOfManaged_, true)) {
      writeNote(
          "The host's accesses to managed memory were not checked against the streams that use it. That needs a "
          "rebuild with cusan-clang++.");
    }
    guards::markOnLane(moment, clock, touch, operation);
  }
  void markOnHost(const Touch& touch, uint32_t operation) override { guards::markOnHost(touch, operation); }
  void acquire(const VectorClock& clock) override { guards::acquire(clock); }
  void willWait(const VectorClock& clock) override { guards::willWait(clock); }
  void lendAll() override { guards::lendAll(); }
  void allocated(const Allocation& allocation) override { guards::allocated(allocation); }
  void released(const Allocation& allocation) override { guards::released(allocation); }

  void expect(HostFunction& function, Moment moment, const VectorClock& clock,
              std::optional<uint32_t> operation) override {
    const std::scoped_lock hold(lock_);
    guards::functionQueued(function.turns.emplace_back(HostFunction::Turn{moment, clock, operation}));
  }

  void runHostFunction(HostFunction& function, void (*body)(void*), void* context) override {
    std::list<HostFunction::Turn> turn;
    if (const std::scoped_lock hold(lock_); !function.turns.empty()) {
      turn.splice(turn.end(), function.turns, function.turns.begin());
      seen_.join(turn.front().clock);
      seenMore_ = true;
    }
    // In a graph that is not understood, it may follow anything.
    const Unwatched unwatched;
    std::optional<guards::InFunction> watched;
    if (!turn.empty()) watched.emplace(turn.front());
    body(context);
  }

  std::optional<VectorClock> takeSeenByHostFunctions() override {
    if (!seenMore_) return std::nullopt;
    const std::scoped_lock hold(lock_);
    seenMore_ = false;
    return seen_;
  }

 private:
  bool hasToldOfManaged_ = false;
  std::mutex lock_;
  VectorClock seen_;
  std::atomic<bool> seenMore_ = false;
};

}  // namespace

Watcher& Watcher::instance() {
  // Never destroyed: programs call CUDA from static destructors.
  static auto* watcher = new GuardWatcher;
  return *watcher;
}

void ignoreAccesses() { guards::enterLibrary(); }
void watchAccesses() { guards::leaveLibrary(); }

}  // namespace cusan
