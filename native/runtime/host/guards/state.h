// What the guards' entry points share with their signal handlers.
#pragma once

#include <atomic>

#include "runtime/host/guards/areas.h"
#include "runtime/host/guards/pending.h"

namespace cusan::guards {

struct State {
  Pages pages;
  Pending pending{pages};
  /// By start.
  std::map<uintptr_t, Area> areas;
  /// How often each host function has run.
  std::map<uint32_t, uint32_t> runs;

  [[nodiscard]] const Area* areaAt(uintptr_t address) const {
    const auto next = areas.upper_bound(address);
    if (next == areas.begin() || address >= std::prev(next)->second.allocation.range.end) return nullptr;
    return &std::prev(next)->second;
  }
};

struct Thread {
  /// How deep it is in `enterLibrary`. Its address owns the loans that end with the outermost.
  unsigned depth = 0;
  /// The host function that it is running. Its address owns the loans that end with that.
  const HostFunction::Turn* turn = nullptr;
  bool hasLoans = false;
  /// It has the lock, or is waiting for it.
  bool holding = false;
  /// What a signal's handler opened meanwhile.
  uintptr_t forcedOpen = 0;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread thisThread;

/// Set when the end of any thread's next call has something to do. Its address owns the loans that end then.
inline constinit std::atomic<bool> workAtNextCall = false;

/// The lock, and the way to the state. Only once there has been a pinned allocation.
class Hold {
 public:
  Hold();
  ~Hold();
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  State* operator->() const;
  State& operator*() const { return *operator->(); }
};

}  // namespace cusan::guards
