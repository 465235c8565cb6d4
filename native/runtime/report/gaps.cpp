#include "runtime/report/gaps.h"

#include <array>
#include <atomic>
#include <functional>

#include "runtime/report/records.h"

namespace cusan {
namespace {

struct Kind {
  /// Its reason in core/schema/vocabulary.ts.
  std::string_view code;
  size_t mostMessages = 1;
};

constexpr size_t kMostMessages = 8;
constexpr auto kKinds = std::to_array<Kind>({
    {"program-failed"},
    {"context-lost"},
    {"not-instrumented"},
    {"not-instrumented"},
    {"reports-missing"},
    {"reports-missing"},
    {"not-instrumented", kMostMessages},
    {"not-instrumented", kMostMessages},
});
static_assert(kKinds.size() == static_cast<size_t>(Gap::Count));

/// The hashes of the messages so far.
std::array<std::array<std::atomic<size_t>, kMostMessages>, kKinds.size()> written;

bool isNew(size_t index, std::string_view message) {
  const size_t hash = std::hash<std::string_view>()(message) | 1;
  for (size_t place = 0; place < kKinds[index].mostMessages; ++place) {
    size_t found = 0;
    if (written[index][place].compare_exchange_strong(found, hash)) return true;
    if (found == hash) break;
  }
  return false;
}

}  // namespace

void writeGap(Gap gap, std::string_view message) {
  const auto index = static_cast<size_t>(gap);
  if (!isNew(index, message)) return;
  const Record record("gap");
  record.json.field("code", kKinds[index].code).field("message", message);
  if (!recordsWanted()) printError(Words() << "CuSan: " << message << "\n");
}

}  // namespace cusan
