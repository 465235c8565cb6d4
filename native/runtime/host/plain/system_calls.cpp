// With no guard in the process, as in a shell or behind an executable's own runtime, each of these only passes on.
#include "runtime/host/guards/system_calls.h"

#include "runtime/host/plain/next.h"

namespace cusan::guards {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define CUSAN_TRANSFER(Result, name, parameters, arguments, buffers)                                      \
  CUSAN_INTERPOSE(Result, name, parameters) {                                                             \
    return transfer(CUSAN_UNWRAP buffers, [&] { return next_##name.as<Result parameters>() arguments; }); \
  }
// NOLINTEND(bugprone-macro-parentheses)
CUSAN_COMMON_TRANSFERS(CUSAN_TRANSFER)
CUSAN_OTHER_TRANSFERS(CUSAN_TRANSFER)

/// Only the device knows where its buffers are, as when memory is registered with a network card.
CUSAN_INTERPOSE(int, ioctl, (int file, unsigned long request, void* argument)) {
  auto* real = next_ioctl.as<int(int, unsigned long, ...)>();
  const int result = real(file, request, argument);
  if (result != -1 || errno != EFAULT) return result;
  SystemCall open;
  return open.lendAll() ? real(file, request, argument) : result;
}

CUSAN_INTERPOSE(int, pthread_create, (void* thread, const void* attributes, void* function, void* data)) {
  beforeNewThread();
  return next_pthread_create.as<int(void*, const void*, void*, void*)>()(thread, attributes, function, data);
}

/// These use their buffers later, or in batches. None may meet a guard whose work is over.
#define CUSAN_UNSEEN_TRANSFER(name)                                             \
  CUSAN_INTERPOSE(long, name, (long a, long b, long c, long d, long e)) {       \
    stopLingering();                                                            \
    return next_##name.as<long(long, long, long, long, long)>()(a, b, c, d, e); \
  }
CUSAN_UNSEEN_TRANSFER(aio_read)
CUSAN_UNSEEN_TRANSFER(aio_read64)
CUSAN_UNSEEN_TRANSFER(aio_write)
CUSAN_UNSEEN_TRANSFER(aio_write64)
CUSAN_UNSEEN_TRANSFER(recvmmsg)
CUSAN_UNSEEN_TRANSFER(sendmmsg)
CUSAN_UNSEEN_TRANSFER(vmsplice)

namespace {

/// Signal handlers call it, where a look-up is not safe.
[[gnu::constructor]] void findWrite() { next_write.as<void()>(); }

}  // namespace
}  // namespace cusan::guards
