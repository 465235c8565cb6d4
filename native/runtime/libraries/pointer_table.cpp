#include "runtime/libraries/pointer_table.h"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "runtime/common/driver.h"
#include "runtime/cuda/hook.h"

namespace cusan {
namespace {

/// The stream may be waiting for what the caller does next. After one such wait in vain, there is no other.
bool comesToRest(StreamHandle stream) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kLongestWait{10};
  static constinit std::atomic<bool> stalled = false;
  const auto deadline = Clock::now() + kLongestWait;
  for (;; sched_yield()) {
    const Result result = callDriver(CUSAN_DRIVER(cuStreamQuery), stream);
    if (result != CUDA_ERROR_NOT_READY || stalled) return result == CUDA_SUCCESS;
    if (Clock::now() > deadline) stalled = true;
  }
}

std::vector<Spaced> spacedIn(std::vector<uintptr_t> addresses, const Allocations& allocations) {
  std::ranges::sort(addresses);
  addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
  std::vector<Spaced> all;
  for (const uintptr_t address : addresses) {
    Spaced* last = all.empty() ? nullptr : &all.back();
    if (last != nullptr && last->count == 1) last->distance = address - last->first;
    if (last != nullptr && address == last->first + (last->count * last->distance) &&
        allocations.find(address) == allocations.find(last->first)) {
      ++last->count;
    } else {
      all.push_back({address});
    }
  }
  return all;
}

}  // namespace

std::optional<std::vector<Spaced>> addressesIn(uintptr_t table, size_t count, StreamHandle stream) {
  Call call(Call::Counted::No);
  Streams::currentDevice() = deviceOf();
  const Allocation* holder = call.detector().allocations().findWhole(table);
  // The count may be one that the library is about to refuse.
  if (holder == nullptr || count > (holder->range.end - table) / sizeof(uintptr_t)) return std::nullopt;
  if (call.detector().capturing(stream)) return std::nullopt;
  call.unlock();
  const BesideCapture beside;
  std::vector<uintptr_t> addresses(count);
  if (!comesToRest(stream) || !readAfter(stream, addresses.data(), table, count * sizeof(uintptr_t)))
    return std::nullopt;
  return spacedIn(std::move(addresses), call.detector().allocations());
}

}  // namespace cusan
