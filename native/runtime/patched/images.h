// Finds the PTX of what a program hands to the driver: a fat binary, a cubin, or PTX itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/patched/locations.h"

namespace cusan::patched {

/// One translation unit. An image has several if it was linked from relocatable code.
struct Unit {
  std::string ptx;
  /// For the copy that -lineinfo leaves in a cubin, which has lost its `.loc` directives.
  LocationsByLine locations{};
};

struct Contents {
  std::vector<Unit> units;
  /// Why it has none.
  std::string lack;
  /// How many each kernel had, where there is a cubin to tell.
  std::map<std::string, uint32_t, std::less<>> registers;
};

/// Such as `sm_90a`.
struct Target {
  uint32_t number = 0;
  /// `a` for code that runs on this architecture alone, and `f` for its family alone.
  char suffix = 0;

  /// From the `.target` directive. Its number is 0 if there is none.
  static Target of(std::string_view ptx);
  [[nodiscard]] bool runsOn(uint32_t architecture) const;
  [[nodiscard]] std::string name() const;
  auto operator<=>(const Target&) const = default;
};

/// The code that a device of that architecture would run. Like the driver, it trusts the sizes in `image`.
Contents contentsOf(const void* image, uint32_t architecture, Locations& locations);

/// Whether CuSan's compiler has given it probes already.
bool isRebuilt(const void* image);

}  // namespace cusan::patched
