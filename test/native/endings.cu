// Ends, or misbehaves, in the way that its argument names.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string_view>
#include <thread>

#include "program.h"

static void race() {
  int* data = pinnedInts();
  fill<<<1, kCount>>>(data, 7);
  use(data[0]);
}

static void raceBetweenThreads() {
  static int shared = 0;
  std::thread other([] { shared = 1; });
  // Keeps the accesses apart in time, which ThreadSanitizer needs, without ordering them.
  usleep(200000);
  use(shared);
  other.join();
}

template <typename... Arguments>
static void driver(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  if (function(arguments...) != 0) std::exit(1);
}

static void callUnmodelled() { driver("cuMemDiscardBatchAsync", nullptr, nullptr, size_t{0}, 0ULL, newStream()); }

/// The pass has left no note of this one, as of a kernel that is compiled at run time.
static void launchUnseen() {
  void* library = nullptr;
  void* kernel = nullptr;
  driver("cuLibraryLoadData", &library, ".version 8.0", nullptr, nullptr, 0, nullptr, nullptr, 0);
  driver("cuLibraryGetKernel", &kernel, library, "unseen");
  driver("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, newStream(), nullptr, nullptr);
}

static void raceAcrossUnmodelled() {
  int* data = pinnedInts();
  fill<<<1, kCount>>>(data, 7);
  callUnmodelled();
  use(data[0]);
}

/// Whether the flag orders the two sets stays open until the process ends.
static void setAroundUnseenFlag() {
  int* data = deviceInts();
  cudaStream_t waiter = newStream();
  check(cudaMemsetAsync(data, 1, kBytes, newStream()));
  driver("cuStreamWaitValue32_v2", waiter, deviceInts(), 1U, 1U);
  check(cudaMemsetAsync(data, 2, kBytes, waiter));
}

/// The stand-in runs a host function within a call.
static void leaveInsideCall() {
  std::signal(SIGTERM, [](int) { _exit(0); });
  check(cudaLaunchHostFunc(nullptr, [](void*) { std::raise(SIGTERM); }, nullptr));
  check(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view step = argv[i];
    if (step == "race") race();
    if (step == "threads") raceBetweenThreads();
    if (step == "unmodelled") callUnmodelled();
    if (step == "across") raceAcrossUnmodelled();
    if (step == "flag") setAroundUnseenFlag();
    if (step == "child" && fork() != 0) return wait(nullptr) < 0 ? 1 : 0;
    if (step == "set") check(cudaMemsetAsync(deviceInts(), 0, kBytes, newStream()));
    if (step == "wait") check(cudaDeviceSynchronize());
    if (step == "unseen") launchUnseen();
    if (step == "careless") fill<int><<<1, 1>>>(nullptr, 7);
    if (int devices = 0; step == "skip" && cudaGetDeviceCount(&devices) != cudaSuccess) return 0;
    if (step == "segfault") std::raise(SIGSEGV);
    if (step == "kill") std::raise(SIGKILL);
    if (step == "leave") leaveInsideCall();
    if (step == "fail") return 5;
    if (step == "fork" && fork() == 0) _exit(0);
    if (step == "fork") wait(nullptr);
  }
  return 0;
}
