#include "runtime/probes/options.h"

#include <fnmatch.h>

#include <bit>
#include <cstdlib>
#include <sstream>

#include "runtime/device/layout.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

std::string_view valueOf(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

[[noreturn]] void refuse(const char* variable, std::string_view expected) {
  constexpr int kUsage = 2;
  const Words message = Words() << variable << " is \"" << valueOf(variable) << "\", and must be " << expected << ".";
  writeNote(message);
  if (recordsWanted()) printError(Words() << "CuSan: " << message << "\n");
  std::_Exit(kUsage);
}

struct Number {
  const char* variable;
  const char* setting;
  uint32_t usual;
  uint32_t least;
  uint32_t most;
  bool powerOfTwo;

  [[nodiscard]] uint32_t read() const {
    const std::string_view text = valueOf(variable);
    uint32_t number = usual;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const bool valid = end == text.end() && error == std::errc() && number >= least && number <= most &&
                       (!powerOfTwo || std::has_single_bit(number));
    if (!text.empty() && !valid) {
      refuse(variable,
             Words() << (powerOfTwo ? "a power of two" : "a whole number") << " from " << least << " to " << most);
    }
    writeSetting(setting, Words() << number);
    return number;
  }
};

Mode readMode() {
  constexpr std::array<std::string_view, 4> kNames = {"auto", "exact", "sample", "off"};
  const std::string_view text = valueOf("CUSAN_KERNELS");
  const auto* name = text.empty() ? kNames.begin() : std::ranges::find(kNames, text);
  if (name == kNames.end()) refuse("CUSAN_KERNELS", "auto, exact, sample or off");
  writeSetting("kernels", *name);
  return static_cast<Mode>(name - kNames.begin());
}

std::string readPatterns(const char* variable, std::string_view setting) {
  if (!valueOf(variable).empty()) writeSetting(setting, valueOf(variable));
  return std::string(valueOf(variable));
}

/// With or without its namespaces.
bool matches(const std::string& patterns, const std::string& name) {
  std::istringstream list(patterns);
  for (std::string pattern; std::getline(list >> std::ws, pattern, ',');) {
    if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0 || fnmatch(("*::" + pattern).c_str(), name.c_str(), 0) == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

Options Options::read() {
  Options options{};
  options.mode = readMode();
  if (options.mode == Mode::Off) return options;
  options.rate = Number{"CUSAN_KERNELS_RATE", "kernelsRate", 128, 1, 1 << 20, true}.read();
  options.delayNs = Number{"CUSAN_KERNELS_DELAY_NS", "kernelsDelayNs", 20'000, 0, 1'000'000, false}.read();
  options.seed = Number{"CUSAN_KERNELS_SEED", "kernelsSeed", 0, 0, UINT32_MAX, false}.read();
  options.mostRecords =
      Number{"CUSAN_KERNELS_RECORDS", "kernelsRecords", device::kMailboxSize, 1, device::kMailboxSize, false}.read();
  if (options.hasShadow() && !valueOf("CUSAN_KERNELS_SHADOW_MIB").empty()) {
    constexpr uint32_t kLeast = device::kSmallestShadow >> 20;
    constexpr uint32_t kMost = device::kLargestShadow >> 20;
    options.shadowMib = Number{"CUSAN_KERNELS_SHADOW_MIB", "kernelsShadowMib", 0, kLeast, kMost, false}.read();
  }
  options.include = readPatterns("CUSAN_KERNELS_INCLUDE", "kernelsInclude");
  options.exclude = readPatterns("CUSAN_KERNELS_EXCLUDE", "kernelsExclude");
  return options;
}

bool Options::checks(const std::string& kernel) const {
  return (include.empty() || matches(include, kernel)) && !matches(exclude, kernel);
}

}  // namespace cusan::probes
