#include "runtime/host/tsan/underpin.h"

#include <utility>

#include "runtime/host/guards/signals.h"
#include "runtime/host/guards/system_calls.h"

#define CUSAN_REAL(Result, name, parameters, ...)       \
  namespace __interception {                            \
  [[gnu::weak]] extern Result(*real_##name) parameters; \
  }                                                     \
  namespace {                                           \
  Result(*libc_##name) parameters = nullptr;            \
  }
CUSAN_COMMON_TRANSFERS(CUSAN_REAL)
CUSAN_REAL(int, sigaction, (int, const struct sigaction*, struct sigaction*))
CUSAN_REAL(int, sigprocmask, (int, const sigset_t*, sigset_t*))
CUSAN_REAL(int, pthread_sigmask, (int, const sigset_t*, sigset_t*))

namespace cusan {
namespace {

template <typename Function>
void underpin(Function** real, Function*& libc, std::type_identity_t<Function*> ours) {
  if (real != nullptr && *real != nullptr) libc = std::exchange(*real, ours);
}

template <guards::signals::Sigmask* Libc>
int changeMask(int how, const sigset_t* set, sigset_t* before) {
  return guards::signals::changeMask(*Libc, how, set, before);
}

}  // namespace

guards::signals::Sigaction guards::signals::realSigaction() { return libc_sigaction; }

void underpinInterceptors() {
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define CUSAN_UNDERPIN(Result, name, parameters, arguments, buffers) \
  underpin(&__interception::real_##name, libc_##name,                \
           [] parameters { return guards::transfer(CUSAN_UNWRAP buffers, [&] { return libc_##name arguments; }); });
  // NOLINTEND(bugprone-macro-parentheses)
  CUSAN_COMMON_TRANSFERS(CUSAN_UNDERPIN)
  underpin(&__interception::real_sigaction, libc_sigaction, guards::signals::setAction);
  underpin(&__interception::real_sigprocmask, libc_sigprocmask, changeMask<&libc_sigprocmask>);
  underpin(&__interception::real_pthread_sigmask, libc_pthread_sigmask, changeMask<&libc_pthread_sigmask>);
  guards::signals::unblockOurs();
}

bool interceptorsAreUnderpinned() { return libc_sigaction != nullptr && libc_pthread_sigmask != nullptr; }

}  // namespace cusan
