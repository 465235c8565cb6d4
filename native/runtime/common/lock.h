#pragma once

#include <sched.h>

#include <atomic>

namespace cusan {

/// A lock that ThreadSanitizer cannot see. It would take a pthread mutex for synchronization between the program's
/// own threads, and miss their races.
class SilentLock {
 public:
  bool try_lock() { return !held_.test_and_set(std::memory_order_acquire); }
  void lock() {
    while (!try_lock()) sched_yield();
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

}  // namespace cusan
