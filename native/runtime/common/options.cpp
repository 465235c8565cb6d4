#include "runtime/common/options.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "runtime/report/records.h"

namespace cusan {
namespace {

bool isOn(const char* variable) {
  constexpr int kUsage = 2;
  const char* text = std::getenv(variable);
  const std::string_view value = text == nullptr ? "" : text;
  if (value.empty() || value == "0" || value == "1") return value == "1";
  printError(Words() << "CuSan: " << variable << " must be 0 or 1, not '" << value << "'\n");
  // Not _exit, through which ThreadSanitizer would come back here.
  syscall(SYS_exit_group, kUsage);
  __builtin_unreachable();
}

}  // namespace

const Options& options() {
  // No guarded static: ThreadSanitizer would take its guard for synchronization. The first use precedes any thread.
  static Options read;
  static bool done = false;
  if (done) return read;
  read = {isOn("CUSAN_MIRROR"), isOn("CUSAN_COUNTERS")};
  done = true;
  return read;
}

}  // namespace cusan
