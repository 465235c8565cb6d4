// What the numbers in kernels' messages stand for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/report/report.h"

namespace cusan::probes {

/// An access, or a kernel. Its views must stay valid until the process ends.
struct Site {
  /// Innermost first.
  std::vector<Frame> frames{};
  /// 0 if it is known only at run time.
  uint64_t size = 0;
  std::string_view variable{};
  /// Bits of `device::Marks`.
  uint32_t marks = 0;
  /// A kernel's name.
  std::string kernel{};
  /// Names a kernel's instructions that have no probe, and may write or synchronize.
  std::string unfollowed{};
  /// Names those that only read, through a texture or a surface.
  std::string unseenReads{};
};

/// The sites of one module on one device.
class Sites {
 public:
  virtual ~Sites() = default;
  /// Nothing for a number that is none of the module's, as a stray write by the program could make.
  [[nodiscard]] virtual std::optional<Site> find(uint32_t number) const = 0;
};

}  // namespace cusan::probes
