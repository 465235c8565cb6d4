#include "runtime/common/options.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "runtime/report/records.h"

namespace cusan {
namespace {

bool isOn(const char* variable, std::string_view off = "0", std::string_view on = "1") {
  constexpr int kUsage = 2;
  const char* text = std::getenv(variable);
  const std::string_view value = text == nullptr ? "" : text;
  if (value.empty() || value == off || value == on) return value == on;
  printError(Words() << "CuSan: " << variable << " must be " << off << " or " << on << ", not '" << value << "'\n");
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
  read = {isOn("CUSAN_MIRROR"), isOn("CUSAN_COUNTERS"), isOn("CUSAN_OBSERVE", "new", "all")};
  done = true;
  return read;
}

}  // namespace cusan
