#pragma once

#include <cstdint>
#include <string>

namespace cusan::probes {

enum class Mode : uint8_t { Auto, Exact, Sample, Off };

/// The CUSAN_KERNELS variables, which docs/reference/kernels.md lists.
struct Options {
  /// Records each as a setting of the run. Ends the process on a value that makes no sense.
  static Options read();

  [[nodiscard]] bool checks(const std::string& kernel) const;
  [[nodiscard]] bool hasShadow() const { return mode == Mode::Auto || mode == Mode::Exact; }

  Mode mode;
  uint32_t rate;
  uint32_t delayNs;
  uint32_t seed;
  /// 0 to size the shadow to the device.
  uint32_t shadowMib;
  uint32_t mostRecords;
  std::string include;
  std::string exclude;
};

}  // namespace cusan::probes
