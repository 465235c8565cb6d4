#include "runtime/report/gaps.h"

#include <array>
#include <atomic>

#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

/// For each gap, its reason in core/vocabulary.ts.
constexpr auto kCodes = std::to_array<std::string_view>(
    {"program-failed", "context-lost", "not-instrumented", "not-instrumented", "reports-missing"});
static_assert(kCodes.size() == static_cast<size_t>(Gap::Count));

std::array<std::atomic_flag, kCodes.size()> written;
std::atomic<bool> sawKnown;
std::atomic<bool> sawUnknown;

}  // namespace

void writeGap(Gap gap, std::string_view message) {
  const auto index = static_cast<size_t>(gap);
  if (written[index].test_and_set()) return;
  const Record record("gap");
  record.json.field("code", kCodes[index]).field("message", message);
  if (!recordsWanted()) printError(Words() << "CuSan: " << message << "\n");
}

void sawKernel(bool known) { (known ? sawKnown : sawUnknown).store(true, std::memory_order_relaxed); }

void admitUnseenKernels() {
  // A forked child has its parent's flags, but counters of its own.
  if (!sawUnknown || valueOf(Counter::UncheckedLaunches) == 0) return;
  if (sawKnown) {
    writeNote("Some kernels were not compiled to machine code by cusan-clang++: their accesses are unchecked.");
  } else {
    writeGap(Gap::UnseenKernels, "No kernel was checked. Compile the kernels with cusan-clang++, and not only to PTX.");
  }
}

}  // namespace cusan
