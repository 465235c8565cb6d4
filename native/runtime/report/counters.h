#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace cusan {

enum class Counter : uint8_t {
  Calls,
  Launches,
  BytesTracked,
  BytesMarked,
  Reports,
  DriverCalls,
  MpiCalls,
  CallsNotUnderstood,
  UncheckedLaunches,
  UnknownPointers,
  UnknownStreams,
  CapturedOperations,
  DroppedOperations,
  GraphLaunches,
  DroppedKernelRecords,
  IntendedKernelRaces,
  KernelFallbacks,
  KernelCheckFailures,
  ObservedLaunches,
  ReusedLaunches,
  ProvedLaunches,
  ExactLaunches,
  SampledLaunches,
  Count,
};

/// Stored with users' runs, and explained in docs/reference/streams.md: add names, never change them.
inline constexpr auto kCounterNames = std::to_array<std::string_view>({
    "calls",
    "launches",
    "bytesTracked",
    "bytesMarked",
    "reports",
    "driverCalls",
    "mpiCalls",
    "callsNotUnderstood",
    "uncheckedLaunches",
    "unknownPointers",
    "unknownStreams",
    "capturedOperations",
    "droppedOperations",
    "graphLaunches",
    "droppedKernelRecords",
    "intendedKernelRaces",
    "kernelFallbacks",
    "kernelCheckFailures",
    "observedLaunches",
    "reusedLaunches",
    "provedLaunches",
    "exactLaunches",
    "sampledLaunches",
});
static_assert(kCounterNames.size() == static_cast<size_t>(Counter::Count));

/// Visible even from code that hides its symbols, so that shared libraries count into the executable's copy.
[[gnu::visibility("default")]] inline std::array<std::atomic<uint64_t>, kCounterNames.size()> counters;

inline void count(Counter counter, uint64_t amount = 1) {
  counters[static_cast<size_t>(counter)].fetch_add(amount, std::memory_order_relaxed);
}

inline uint64_t valueOf(Counter counter) { return counters[static_cast<size_t>(counter)]; }

/// On standard error, as one line.
void printCounters();

}  // namespace cusan
