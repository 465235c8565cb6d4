#include "runtime/host/tsan/threads.h"

#include <atomic>

#include "runtime/report/modules.h"

namespace cusan {
namespace {

constinit std::atomic<bool> started = false;

}  // namespace

bool hasStartedThreads() { return started.load(std::memory_order_relaxed); }

extern "C" int __interceptor_pthread_create(void* thread, const void* attributes, void* function, void* data);

/// Replaces ThreadSanitizer's weak definition, which is the function above.
int startThread(void* thread, const void* attributes, void* function, void* data) __asm__("pthread_create");
int startThread(void* thread, const void* attributes, void* function, void* data) {
  if (!moduleOf(reinterpret_cast<uintptr_t>(function)).name().starts_with("libcuda.so")) started = true;
  return __interceptor_pthread_create(thread, attributes, function, data);
}

}  // namespace cusan
