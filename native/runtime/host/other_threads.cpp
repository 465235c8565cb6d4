// All by plain system calls, which ThreadSanitizer does not take for synchronization.
#include "runtime/host/other_threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "runtime/common/lock.h"
#include "runtime/common/peek.h"
#include "runtime/report/counters.h"
#include "runtime/report/text.h"

namespace cusan {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::nanoseconds;

/// A thread that runs for longer, by its own clock or by the wall's, may be spinning on a flag.
constexpr Time kLongestRun = 30ms;
constexpr Time kLongestBusy = 500ms;
constexpr Time kLongestSleep = 2100ms;
/// How late a sleeper may wake.
constexpr Time kSlack = 10ms;
/// All holds together take at most this, and one part in so many of the run.
constexpr Time kAllowance = 3s;
constexpr int kShare = 50;

Time timeOf(timespec time) { return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec); }

Time timeBy(clockid_t clock) {
  timespec time{};
  syscall(SYS_clock_gettime, clock, &time);
  return timeOf(time);
}

/// The clock that pthread_getcpuclockid would give.
Time timeUsedBy(pid_t thread) { return timeBy(static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U)); }

struct Doing {
  bool busy = false;
  /// The most that is left of its sleep.
  std::optional<Time> sleeps{};
};

/// Another thread's stack, which may be gone by now.
std::optional<Time> timeAt(uintptr_t address) {
  timespec time{};
  if (!peek(getpid(), &time, address, sizeof time)) return std::nullopt;
  return timeOf({std::min<time_t>(time.tv_sec, UINT32_MAX), time.tv_nsec});
}

/// These block only for the driver or for the process's map of memory, and end with no other thread's help.
bool endsByItself(long call) {
  constexpr std::array kCalls = {SYS_ioctl, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk};
  return std::ranges::find(kCalls, call) != kCalls.end();
}

/// The file holds "running", or the number of the system call that the thread is blocked in and its arguments.
Doing whatItDoes(long folder, const char* thread) {
  Text<64> path;
  path << thread << "/syscall";
  const long file = syscall(SYS_openat, folder, std::string_view(path).begin(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 256> text{};
  const long length = syscall(SYS_read, file, text.data(), text.size() - 1);
  syscall(SYS_close, file);
  if (length <= 0) return {};
  char* rest = text.data();
  const long call = std::strtol(rest, &rest, 10);
  if (rest == text.data() || endsByItself(call)) return {.busy = true};
  std::array<uintptr_t, 5> arguments{};
  for (uintptr_t& argument : arguments) argument = std::strtoull(rest, &rest, 16);
  // In no call, it waits for a page. Or it is a main thread that has ended, and has no stack.
  if (call < 0) return {.busy = arguments[0] != 0};
  if (call == SYS_pselect6 && arguments[0] == 0) return {.sleeps = timeAt(arguments[4])};
  if (call != SYS_clock_nanosleep) return {};
  auto left = timeAt(arguments[2]);
  if (left && (arguments[1] & TIMER_ABSTIME) != 0) *left -= timeBy(static_cast<clockid_t>(arguments[0]));
  return {.sleeps = left};
}

void forEachOtherThread(auto visit) {
  const long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  const long self = syscall(SYS_gettid);
  alignas(dirent64) std::array<char, 2048> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      at += entry->d_reclen;
      const long thread = std::strtol(entry->d_name, nullptr, 10);
      if (thread > 0 && thread != self) visit(static_cast<pid_t>(thread), whatItDoes(folder, entry->d_name));
    }
  }
  syscall(SYS_close, folder);
}

/// The threads that are held. The first is the next to go on.
using Queue = std::multimap<Stake, pid_t>;

/// Each other thread gets one short run and one sleep.
class Hold {
 public:
  explicit Hold(std::set<pid_t>& idlers) : idlers_(idlers) {}

  bool anyGoesOn(const Queue& held) {
    bool any = false;
    forEachOtherThread([&](pid_t thread, const Doing& doing) {
      if (std::ranges::any_of(held, [&](const auto& it) { return it.second == thread; })) return;
      if (doing.busy) any = mayRunOn(thread) || any;
      if (doing.sleeps) any = maySleepOn(thread, *doing.sleeps) || any;
    });
    return any;
  }

 private:
  struct Run {
    Time untilUsed;
    Time until;
  };

  bool mayRunOn(pid_t thread) {
    const Time used = timeUsedBy(thread);
    const Time now = timeBy(CLOCK_MONOTONIC);
    const Run& run = runs_.try_emplace(thread, Run{used + kLongestRun, now + kLongestBusy}).first->second;
    return used < run.untilUsed && now < run.until;
  }

  bool maySleepOn(pid_t thread, Time left) {
    if (left > kLongestSleep || idlers_.contains(thread)) return false;
    const Time now = timeBy(CLOCK_MONOTONIC);
    const auto [wakes, added] = wakes_.try_emplace(thread, now + left + kSlack);
    if (added) runs_.erase(thread);
    if (now < wakes->second) return true;
    // It has woken only to sleep again, as one does that reports progress.
    if (valueOf(Counter::Calls) == calls_) idlers_.insert(thread);
    return false;
  }

  std::set<pid_t>& idlers_;
  uint64_t calls_ = valueOf(Counter::Calls);
  std::map<pid_t, Run> runs_;
  std::map<pid_t, Time> wakes_;
};

struct Account {
  Time opened = timeBy(CLOCK_MONOTONIC);
  Time spent{};
  /// Up to when `spent` has been counted.
  Time counted = opened;
  std::set<pid_t> idlers;
  Queue held;

  /// Brings it up to date.
  Time left() {
    const Time now = timeBy(CLOCK_MONOTONIC);
    if (!held.empty()) spent += now - counted;
    counted = now;
    return kAllowance + ((now - opened) / kShare) - spent;
  }
};

constinit SilentLock lock;
/// Never destroyed: programs call CUDA from static destructors.
constinit Account* account = nullptr;

}  // namespace

bool letOtherThreadsRun(Stake stake) {
  std::unique_lock locked(lock);
  if (account == nullptr) account = new Account;
  if (account->left() < kLongestRun) return false;
  const int error = errno;
  const auto place = account->held.emplace(stake, static_cast<pid_t>(syscall(SYS_gettid)));
  Hold hold(account->idlers);
  const auto mayGoOn = [&] {
    // One look can miss a thread that another wakes meanwhile.
    return place == account->held.begin() && !hold.anyGoesOn(account->held) && !hold.anyGoesOn(account->held);
  };
  while (!mayGoOn() && account->left() > Time()) {
    constexpr timespec kNap{0, 500'000};
    locked.unlock();
    syscall(SYS_nanosleep, &kNap, nullptr);
    locked.lock();
  }
  account->left();
  account->held.erase(place);
  errno = error;
  return true;
}

}  // namespace cusan
