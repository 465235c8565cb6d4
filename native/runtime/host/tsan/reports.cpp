// Takes over ThreadSanitizer's reports: those about CUDA work are told in CUDA's terms, and all are recorded.
#include <algorithm>

#include "runtime/host/engine_view.h"
#include "runtime/host/tsan/interface.h"
#include "runtime/host/tsan/shadow.h"
#include "runtime/report/races.h"

namespace cusan {
namespace {

struct Trace {
  std::array<uintptr_t, Stack::kDepth> pcs{};
  Stack stack;

  void** buffer() { return reinterpret_cast<void**>(pcs.data()); }
  /// ThreadSanitizer repeats an address for each call that is inlined there.
  const Stack* filled() {
    std::ranges::fill(std::ranges::unique(pcs), 0);
    stack.pcs = {pcs.begin(), std::ranges::find(pcs, 0)};
    return &stack;
  }
};

struct Side : RaceSide {
  bool afterRunning = false;

  [[nodiscard]] bool isWork() const { return operation != nullptr && !hostFunction; }
  [[nodiscard]] bool onStream() const { return isWork() && operation->stream.kind != StreamName::Kind::None; }
};

/// Names the side after the marker in its stack, if it has one.
void attribute(Side& side, Trace& trace) {
  auto* at = std::ranges::find_if(trace.pcs, [](uintptr_t pc) { return Shadow::markerAt(pc).has_value(); });
  const auto marker = at == trace.pcs.end() ? std::nullopt : Shadow::markerAt(*at);
  if (!marker) return;
  side.hostFunction = marker->kind == Marker::Kind::HostFunction;
  side.afterRunning = marker->kind == Marker::Kind::AccessAfterRunning;
  side.operation = &operationWithId(marker->operation);
  side.stack = side.operation->stack;
  if (!side.hostFunction) return;
  // The frames that queued it take the place of the marker, and of our own frame that called it.
  if (at != trace.pcs.begin()) --at;
  std::fill(at, trace.pcs.end(), 0);
  std::copy_n(side.stack->pcs.begin(), std::min<size_t>(side.stack->pcs.size(), trace.pcs.end() - at), at);
  side.stack = trace.filled();
}

Side readSide(void* report, unsigned index, Trace& trace) {
  Side side;
  void* address = nullptr;
  int size = 0;
  int write = 0;
  int atomic = 0;
  __tsan_get_report_mop(report, index, &side.thread, &address, &size, &write, &atomic, trace.buffer(), Stack::kDepth);
  side.range = Range::of(address, static_cast<uint64_t>(size));
  if (write != 0) side.direction = atomic != 0 ? Direction::Atomic : Direction::Write;
  side.stack = trace.filled();
  attribute(side, trace);
  return side;
}

/// Whether the model has judged the pair already, knowing their whole overlap, or has ordered it.
bool isSettled(const Side& one, const Side& other, bool onDevice) {
  if (one.afterRunning && other.hostFunction) return true;
  return one.onStream() && (other.onStream() || (other.isWork() && onDevice));
}

std::string_view kindOf(std::string_view type) {
  if (type.starts_with("data-race")) return "host-race";
  if (type.starts_with("heap-use-after-free")) return "use-after-free";
  return type == "lock-order-inversion" ? "lock-order" : "thread-error";
}

/// A report that is about host code alone. ThreadSanitizer prints it, with all that it knows.
void recordAsItIs(void* tsanReport, std::string_view type, std::span<const Side> sides, int stackCount) {
  Report report;
  report.kind = kindOf(type);
  report.title = report.kind == "host-race" ? "data race" : type;
  if (report.kind == "thread-error") report.detail = type;
  for (const RaceSide& side : sides) addSide(report, side, std::nullopt);
  std::array<Trace, 4> traces;
  for (unsigned i = 0; i < std::min<size_t>(static_cast<size_t>(stackCount), traces.size()); ++i) {
    __tsan_get_report_stack(tsanReport, i, traces[i].buffer(), Stack::kDepth);
    ReportStack& stack = report.stacks.add();
    stack.label << "Host stack";
    stack.captured = traces[i].filled();
  }
  publish(report, Printed::ByThreadSanitizer);
}

/// Whether ThreadSanitizer should keep quiet about it.
bool takeReport(void* report) {
  const char* type = "";
  int stackCount = 0;
  int accessCount = 0;
  int unused = 0;
  Trace sleep;
  __tsan_get_report_data(report, &type, &unused, &stackCount, &accessCount, &unused, &unused, &unused, &unused,
                         sleep.buffer(), 1);
  std::array<Trace, 2> traces;
  Few<Side, 2> sides;
  for (unsigned i = 0; i < std::min<size_t>(static_cast<size_t>(accessCount), 2); ++i) {
    sides.add() = readSide(report, i, traces[i]);
  }
  if (sides.size() < 2 || (sides[0].operation == nullptr && sides[1].operation == nullptr)) {
    recordAsItIs(report, type, sides, stackCount);
    return false;
  }
  const auto allocation = allocationAt(sides[0].range.begin);
  const bool onDevice = allocation && allocation->space == Space::Device;
  if (isSettled(sides[0], sides[1], onDevice) || isSettled(sides[1], sides[0], onDevice)) return true;
  reportRace(sides[0], sides[1], allocation);
  return true;
}

}  // namespace
}  // namespace cusan

namespace __tsan {

class ReportDesc;

/// Replaces a weak function that ThreadSanitizer calls, with its locks held, before it prints. True drops the report.
bool OnReport(const ReportDesc* report, bool suppressed) {
  return suppressed || cusan::takeReport(const_cast<ReportDesc*>(report));
}

}  // namespace __tsan
