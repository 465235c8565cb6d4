// Prints stacks as reports show them. A library for Python's ctypes, and with -DPROGRAM a program.
#include <alloca.h>
#include <execinfo.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <random>
#include <string>
#include <thread>

#include "runtime/report/symbolize.h"

namespace cusan {

void print(const Stack* stack) {
  ShownFrames shown;
  ReportStack wanted;
  wanted.captured = stack;
  showFrames(wanted, shown);
  for (const Frame& frame : shown) {
    const std::string file(frame.file.substr(frame.file.rfind('/') + 1));
    std::printf("%s %s:%u|", std::string(frame.function).c_str(), file.c_str(), frame.line);
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace cusan

using cusan::Stacks;

extern "C" {

const void* stackHere() { return Stacks::here(); }
void printScript() { cusan::print(Stacks::scriptHere()); }
void printHere() {
  cusan::print(Stacks::here());  // the extension's line
  asm volatile("");
}

void printOnThread(const char* name) {
  std::thread([&] {
    pthread_setname_np(pthread_self(), name);
    cusan::print(Stacks::scriptHere());
  }).join();
}

/// As if the caller had been interrupted.
[[gnu::noinline]] void printInterruptedScript() {
  const cusan::Stack script{{},
                            Stacks::interruptedAt(reinterpret_cast<uintptr_t>(__builtin_return_address(0)))->script};
  cusan::print(&script);
}

void printOnOpenMpThread() {
  const auto first = std::this_thread::get_id();
#pragma omp parallel num_threads(2)
  if (std::this_thread::get_id() != first) printInterruptedScript();
}

double nanosecondsEach() {
  constexpr int kTimes = 20000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kTimes; ++i) Stacks::here();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / kTimes;
}
}

#ifdef PROGRAM
namespace {

std::mt19937 chance(1);
int differences = 0;

/// glibc's walk is the reference.
[[gnu::noinline]] void compare(int = 0) {
  std::array<void*, 128> expected{};
  const int count = backtrace(expected.data(), expected.size());
  const auto pcs = Stacks::here()->pcs;
  const auto same = [](uintptr_t pc, void* other) { return pc - reinterpret_cast<uintptr_t>(other) <= 1; };
  const auto callers = std::span(expected).subspan(1, count - 1);
  if (pcs.size() < callers.size() || !std::ranges::equal(pcs.last(callers.size()), callers, same)) ++differences;
}

void descend(int depth);

[[gnu::noinline]] void withFixedFrame(int depth) {
  std::array<char, 200> room;
  descend(depth);
  asm volatile("" : : "r"(room.data()) : "memory");
}
[[gnu::noinline]] void withGrowingFrame(int depth) {
  void* room = alloca(chance() % 500);
  descend(depth);
  asm volatile("" : : "r"(room) : "memory");
}
[[gnu::noinline]] void withAlignedFrame(int depth) {
  alignas(128) std::array<char, 128> room;
  descend(depth);
  asm volatile("" : : "r"(room.data()) : "memory");
}

void descend(int depth) {
  constexpr std::array kShapes = {withFixedFrame, withGrowingFrame, withAlignedFrame};
  if (depth > 0) return kShapes[chance() % kShapes.size()](depth - 1);
  if (chance() % 8 != 0) return compare();
  std::raise(SIGUSR1);
}

[[gnu::noinline]] double timeAt(int depth) {
  const double time = depth == 0 ? nanosecondsEach() : timeAt(depth - 1);
  asm volatile("");
  return time;
}

[[gnu::always_inline]] inline void inlined() {
  printHere();  // the inlined line
}

}  // namespace

int main(int count, char**) {
  if (count > 1) return std::printf("%.0f ns for 50 frames\n", timeAt(45)) < 0;
  std::signal(SIGUSR1, compare);
  // Short walks come again and again, and part ways with earlier ones at any frame.
  for (int i = 0; i < 5000; ++i) descend(i % 3);
  for (int i = 0; i < 2000; ++i) descend(i % 20);
  std::thread(descend, 10).join();
  std::printf("%d differences\n", differences);
  inlined();  // the program's line
  return 0;
}
#endif
