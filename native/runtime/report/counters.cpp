// The functions behind <cusan.h>.
#include "runtime/report/counters.h"

#include <algorithm>

#include "runtime/report/records.h"

namespace cusan {

void printCounters() {
  Text<2048> text;
  text << "CuSan: counters of " << originOfProcess() << ":";
  for (size_t i = 0; i < counters.size(); ++i) text << " " << kCounterNames[i] << "=" << counters[i].load();
  printError(text << "\n");
}

}  // namespace cusan

extern "C" int64_t __cusan_counter(const char* name) {
  if (name == nullptr) return -1;
  const auto* it = std::ranges::find(cusan::kCounterNames, name);
  if (it == cusan::kCounterNames.end()) return -1;
  return static_cast<int64_t>(cusan::counters[static_cast<size_t>(it - cusan::kCounterNames.begin())].load());
}

extern "C" void __cusan_print_counters() { cusan::printCounters(); }
