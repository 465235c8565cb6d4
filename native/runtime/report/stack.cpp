#include "runtime/report/stack.h"

#include <pthread.h>

#include <algorithm>

#include "runtime/common/token.h"
#include "runtime/engine/memory.h"

namespace cusan {
namespace {

/// What a frame pointer points at, on x86-64 and AArch64 alike.
struct FrameRecord {
  const FrameRecord* caller;
  uintptr_t returnAddress;
};

Range stackOfThisThread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return Range::of(start, size);
}

/// Calls `visit` with each return address, innermost first.
void walk(const void* frame, auto visit) {
  thread_local const Range bounds = stackOfThisThread();
  const auto* record = static_cast<const FrameRecord*>(frame);
  for (size_t depth = 0; depth < Stack::kDepth; ++depth) {
    visit(depth, record->returnAddress);
    // Code without frame pointers leaves anything here.
    const Range next = Range::of(record->caller, sizeof(FrameRecord));
    const bool onStack = next.begin >= bounds.begin && next.begin < bounds.end && next.end <= bounds.end;
    if (!onStack || record->caller <= record || next.begin % alignof(FrameRecord) != 0) break;
    record = record->caller;
  }
}

}  // namespace

// Walks twice rather than copy: ThreadSanitizer intercepts memset, memcpy and memcmp, and this runs for every call.
const Stack* Stacks::above(const void* frame) {
  uint64_t hash = 0;
  walk(frame, [&](size_t, uintptr_t pc) { hash = (hash ^ pc) * kGoldenRatio; });
  for (auto [it, end] = byHash_.equal_range(hash); it != end; ++it) {
    bool same = true;
    walk(frame, [&](size_t depth, uintptr_t pc) { same = same && it->second.pcs[depth] == pc; });
    if (same) return &it->second;
  }
  Stack& stack = byHash_.emplace(hash, Stack{})->second;
  walk(frame, [&](size_t depth, uintptr_t pc) { stack.pcs[depth] = pc; });
  return &stack;
}

std::span<const uintptr_t> Stack::frames() const { return {pcs.begin(), std::ranges::find(pcs, 0)}; }

}  // namespace cusan
