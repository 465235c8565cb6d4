#include "runtime/host/plain/tool.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "runtime/report/text.h"

namespace cusan {
namespace {

constexpr size_t kStackSize = 64 << 10;

struct Job {
  const char* const* arguments;
  int output;
  char* stacks;
};

/// Whether `body` returned 0. It shares our memory, and this thread stands still until it has ended or called exec.
bool runChild(int (*body)(void*), char* stackTop, Job& job) {
  const int child = clone(body, stackTop, CLONE_VM | CLONE_VFORK, &job);
  int status = -1;
  while (child > 0 && syscall(SYS_wait4, child, &status, __WALL, nullptr) < 0 && errno == EINTR) continue;
  return status == 0;
}

int becomeTool(void* context) {
  const Job& job = *static_cast<Job*>(context);
  syscall(SYS_dup3, job.output, STDOUT_FILENO, 0);
  syscall(SYS_fcntl, STDOUT_FILENO, F_SETFD, 0);
  syscall(SYS_dup3, syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY), STDERR_FILENO, 0);
  Few<const char*, 2> environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr && environment.size() == 0; ++entry) {
    if (std::string_view(*entry).starts_with("LD_LIBRARY_PATH=")) environment.add() = *entry;
  }
  const char* path = std::getenv("PATH");
  for (std::string_view rest : {path == nullptr ? "" : path, "/usr/bin"}) {
    while (!rest.empty()) {
      const std::string_view folder = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
      Text<4096> file;
      file << folder << "/" << job.arguments[0];
      if (!file.full()) syscall(SYS_execve, std::string_view(file).begin(), job.arguments, environment.begin());
    }
  }
  return 1;
}

/// A process that calls exec signals its parent when it ends, and `wait` finds it. This one stands between.
int superviseTool(void* context) {
  Job& job = *static_cast<Job*>(context);
  const std::array<uintptr_t, 4> byDefault{};
  syscall(SYS_rt_sigaction, SIGCHLD, byDefault.data(), nullptr, sizeof(uint64_t));
  return runChild(becomeTool, job.stacks + kStackSize, job) ? 0 : 1;
}

}  // namespace

bool runTool(const char* const* arguments, void (*use)(std::string_view output, void* context), void* context) {
  const int output = memfd_create("cusan", MFD_CLOEXEC);
  void* stacks = mmap(nullptr, 2 * kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Job job{arguments, output, static_cast<char*>(stacks)};
  // The program's handlers must not run in a child that shares its memory.
  const uint64_t all = UINT64_MAX;
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  const bool ran = output >= 0 && stacks != MAP_FAILED && runChild(superviseTool, job.stacks + (2 * kStackSize), job);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);

  const auto size = static_cast<size_t>(ran ? lseek(output, 0, SEEK_END) : 0);
  void* text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, output, 0);
  if (text != MAP_FAILED) {
    use({static_cast<const char*>(text), size}, context);
    munmap(text, size);
  }
  if (stacks != MAP_FAILED) munmap(stacks, 2 * kStackSize);
  if (output >= 0) close(output);
  return text != MAP_FAILED;
}

}  // namespace cusan
