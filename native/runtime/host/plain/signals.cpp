// libc's ways to set a handler or a mask.
#include "runtime/host/guards/signals.h"

#include <type_traits>

#include "runtime/common/process.h"
#include "runtime/host/plain/next.h"
#include "runtime/host/plain/termination.h"

namespace cusan::guards::signals {

CUSAN_INTERPOSE(int, sigaction, (int signal, const struct sigaction* action, struct sigaction* before)) {
  const int result = active() ? setAction(signal, action, before) : realSigaction()(signal, action, before);
  if (result == 0 && before != nullptr && asProgramKnows(before->sa_handler) != before->sa_handler) *before = {};
  return result;
}

Sigaction realSigaction() { return next_sigaction.as<std::remove_pointer_t<Sigaction>>(); }

#define CUSAN_SET_MASK(name)                                                       \
  CUSAN_INTERPOSE(int, name, (int how, const sigset_t* set, sigset_t* before)) {   \
    const Sigmask real = next_##name.as<std::remove_pointer_t<Sigmask>>();         \
    return active() ? changeMask(real, how, set, before) : real(how, set, before); \
  }
CUSAN_SET_MASK(sigprocmask)
CUSAN_SET_MASK(pthread_sigmask)

CUSAN_INTERPOSE(int, sigsuspend, (const sigset_t* set)) {
  sigset_t wanted = *set;
  if (active()) maskIn(wanted) &= ~kOurs;
  return next_sigsuspend.as<int(const sigset_t*)>()(&wanted);
}

#define CUSAN_SET_HANDLER(name, flags)                                                           \
  CUSAN_INTERPOSE(sighandler_t, name, (int signal, sighandler_t handler)) {                      \
    if ((signal != SIGSEGV && signal != SIGTRAP) || handler == SIG_ERR || !active()) {           \
      return asProgramKnows(next_##name.as<sighandler_t(int, sighandler_t)>()(signal, handler)); \
    }                                                                                            \
    struct sigaction action{}, before{};                                                         \
    action.sa_handler = handler;                                                                 \
    action.sa_flags = static_cast<int>(flags);                                                   \
    return setAction(signal, &action, &before) == 0 ? before.sa_handler : SIG_ERR;               \
  }
CUSAN_SET_HANDLER(signal, SA_RESTART)
CUSAN_SET_HANDLER(__sysv_signal, SA_RESETHAND | SA_NODEFER)

namespace {

[[gnu::constructor]] void prepareSignals() {
  // Handlers and the children of vfork call these, where a look-up is not safe.
  for (Next* next : {&next_sigaction, &next_sigprocmask, &next_pthread_sigmask, &next_signal}) next->as<void()>();
  if (active()) unblockOurs();
}

}  // namespace
}  // namespace cusan::guards::signals
