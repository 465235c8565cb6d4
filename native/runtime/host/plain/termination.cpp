#include "runtime/host/plain/termination.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "runtime/common/process.h"
#include "runtime/host/guards/signals.h"
#include "runtime/host/plain/lifetime.h"
#include "runtime/report/text.h"

namespace cusan {
namespace {

/// The handler may have interrupted the holder of a lock that finishing needs.
void repeatLater(int signal) {
  constexpr itimerspec kLater{.it_interval = {}, .it_value = {.tv_sec = 10, .tv_nsec = 0}};
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  int timer = 0;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
    syscall(SYS_timer_settime, timer, 0, &kLater, nullptr);
}

bool runsThisProgram(pid_t process) {
  Text<32> path;
  path << "/proc/" << process << "/exe";
  struct stat its{};
  struct stat own{};
  return stat(std::string_view(path).begin(), &its) == 0 && stat("/proc/self/exe", &own) == 0 &&
         its.st_dev == own.st_dev && its.st_ino == own.st_ino;
}

void onTermination(int signal, siginfo_t* info, void*) {
  // From another program, such as a scheduler or `timeout`, it cuts the program's work short.
  const pid_t sender = info->si_code <= 0 ? info->si_pid : 0;
  if (sender > 0 && (sender == getppid() || getsid(sender) == getsid(0)) && runsThisProgram(sender)) {
    repeatLater(signal);
    // It is about to exit by itself, and may be writing its last record.
    if (isEnding()) return;
    finishWith(0);
  }
  raise(signal);
}

}  // namespace

void watchForTermination() {
  const auto sigaction = guards::signals::realSigaction();
  struct sigaction action{};
  // The first process of a container is not ended by a signal that it does not handle.
  if (getpid() == 1 || sigaction(SIGTERM, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action = {};
  action.sa_sigaction = onTermination;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND | SA_NODEFER);
  sigaction(SIGTERM, &action, nullptr);
}

sighandler_t asProgramKnows(sighandler_t handler) {
  return reinterpret_cast<void*>(handler) == reinterpret_cast<void*>(onTermination) ? SIG_DFL : handler;
}

}  // namespace cusan
