#include "runtime/host/guards/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <utility>

#include "runtime/common/lock.h"
#include "runtime/host/guards/faults.h"
#include "runtime/host/guards/pages.h"

namespace cusan::guards::signals {
namespace {

/// The process whose handlers are ours. The child of a vfork shares this memory, but has handlers of its own.
constinit std::atomic<pid_t> owner = 0;
constinit SilentLock lock;
std::array<struct sigaction, 2> programs;

/// Those of our signals that the thread believes it has blocked. A fault that is really blocked ends the process.
[[gnu::tls_model("initial-exec")]] constinit thread_local Mask blockedInName = 0;

bool isOurs(int signal) { return signal == SIGSEGV || signal == SIGTRAP; }
struct sigaction& programsFor(int signal) { return programs[signal == SIGSEGV ? 0 : 1]; }

/// Handlers may set handlers, so none may run while the lock is held.
class Locked {
 public:
  Locked() : before_(setMask(~Mask{0})) { lock.lock(); }
  ~Locked() {
    lock.unlock();
    setMask(before_);
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Mask before_;
};

/// Makes the signal end the process where it arose, once the handler has returned.
void die(int signal, const siginfo_t& info) {
  const struct sigaction byDefault{};
  realSigaction()(signal, &byDefault, nullptr);
  if (signal == SIGSEGV && info.si_code > 0) return;
  setMask(~Mask{0});
  syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), signal);
}

/// Does what the system would have done.
void forward(int signal, siginfo_t* info, ucontext_t* context) {
  // A handler that was set past libc's sigaction has taken ours for the one before it, and may pass the signal back.
  constexpr int kPassedOn = 0x5A17;
  struct sigaction action{};
  if (std::exchange(info->si_errno, kPassedOn) != kPassedOn) {
    const Locked locked;
    action = programsFor(signal);
    if ((action.sa_flags & SA_RESETHAND) != 0) programsFor(signal).sa_handler = SIG_DFL;
  }
  const bool sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && sent) return;
  const bool blocked = !sent && (blockedInName & bitOf(signal)) != 0;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || blocked) return die(signal, *info);
  const Mask itself = (action.sa_flags & SA_NODEFER) != 0 ? 0 : bitOf(signal);
  setMask(maskIn(context->uc_sigmask) | (maskIn(action.sa_mask) & ~kOurs) | itself);
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(signal, info, context);
  action.sa_handler(signal);
}

void onSignal(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  const bool taken = takeSignal(signal, *info, *static_cast<ucontext_t*>(context));
  errno = error;
  if (!taken) forward(signal, info, static_cast<ucontext_t*>(context));
}

bool isOurHandler(const struct sigaction& action) { return action.sa_sigaction == onSignal; }

}  // namespace

Mask setMask(Mask mask) {
  Mask before = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
  return before;
}

void takeOver() {
  // Some runtimes set their handlers by system calls of their own, so ours are put back now and then.
  constexpr int64_t kPeriod = 20'000;
  static constinit std::atomic<int64_t> due = 0;
  const int64_t now = microseconds();
  if (now < due.load(std::memory_order_relaxed)) return;
  struct sigaction ours{};
  ours.sa_sigaction = onSignal;
  // On the signal stack, so that an overflow of the stack still reaches the program's handler.
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  maskIn(ours.sa_mask) = kAllButFaults;
  const Locked locked;
  for (const int signal : {SIGSEGV, SIGTRAP}) {
    struct sigaction before{};
    realSigaction()(signal, &ours, &before);
    if (!isOurHandler(before)) programsFor(signal) = before;
  }
  owner = getpid();
  due = now + kPeriod;
}

void adoptInChild() {
  lock.unlock();
  if (owner != 0) owner = getpid();
}

void unblockOurs() {
  Mask before = 0;
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &kOurs, &before, sizeof before);
  blockedInName = before & kOurs;
}

int setAction(int signal, const struct sigaction* action, struct sigaction* before) {
  struct sigaction wanted{};
  if (action != nullptr) wanted = *action;
  if (!isOurs(signal)) {
    maskIn(wanted.sa_mask) &= ~kOurs;
    return realSigaction()(signal, action == nullptr ? nullptr : &wanted, before);
  }
  if (owner != getpid()) return realSigaction()(signal, action, before);
  struct sigaction old{};
  {
    const Locked locked;
    old = programsFor(signal);
    if (action != nullptr && !isOurHandler(wanted)) programsFor(signal) = wanted;
  }
  if (before != nullptr) *before = old;
  return 0;
}

int changeMask(Sigmask real, int how, const sigset_t* set, sigset_t* before) {
  const Mask inName = blockedInName;
  sigset_t wanted{};
  if (set != nullptr) wanted = *set;
  const Mask named = maskIn(wanted) & kOurs;
  if (how != SIG_UNBLOCK) maskIn(wanted) &= ~kOurs;
  const int result = real(how, set == nullptr ? nullptr : &wanted, before);
  if (result != 0) return result;
  if (before != nullptr) maskIn(*before) |= inName;
  if (set != nullptr) blockedInName = how == SIG_UNBLOCK ? inName & ~named : named | (how == SIG_BLOCK ? inName : 0);
  return 0;
}

}  // namespace cusan::guards::signals
