// Gives an image's PTX the probes that the pass gives a rebuilt program. docs/reference/kernels.md explains the whole.
#pragma once

#include <functional>

#include "runtime/patched/calls.h"
#include "runtime/patched/images.h"
#include "runtime/patched/sites.h"

namespace cusan::patched {

struct Probed {
  /// To be assembled one by one, and linked with the probes.
  std::vector<std::string> units{};
  /// The newest of theirs.
  Target target{};
  /// The most that a function other than a kernel may have, and the same for the probes.
  uint32_t registersOfFunctions = 0;
  uint32_t registersOfProbes = 0;
  /// The site of each kernel that is checked, by its mangled name.
  std::map<std::string, uint32_t> kernels{};
  bool needsStack = false;
  bool skipsShared = false;
  /// Why it has no units, unless that is because no kernel is to be checked.
  std::string failure{};
};

/// Whether the kernel of that mangled name is to be checked.
using Choice = std::function<bool(const std::string&)>;

Probed rewrite(Contents contents, const Signatures& probes, const Choice& checks, SiteTable& sites);

}  // namespace cusan::patched
