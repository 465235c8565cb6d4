#pragma once

#include <cstdint>
#include <string>

namespace cusan::probes {

enum class Mode : uint8_t { Sample, Exact, Off };

/// The CUSAN_KERNELS variables, which docs/reference/kernels.md lists.
struct Options {
  /// Records each as a setting of the run. Ends the process on a value that makes no sense.
  static Options read();

  [[nodiscard]] bool checks(const std::string& kernel) const;

  Mode mode;
  uint32_t rate;
  uint32_t delayNs;
  uint32_t seed;
  uint32_t shadowMib;
  uint32_t mostRecords;
  std::string include;
  std::string exclude;
};

}  // namespace cusan::probes
