// What is loaded in place of one of the program's images.
#pragma once

#include <memory>

#include "runtime/patched/rewrite.h"

namespace cusan::patched {

struct Image {
  /// Empty if the program's own is loaded. Then `failure` says why, unless no kernel of it is to be checked.
  std::string cubin{};
  std::string failure{};
  std::map<std::string, uint32_t> kernels{};
  bool needsStack = false;
  bool skipsShared = false;
  std::shared_ptr<SiteTable> sites{};
};

/// `original` is a fat binary, a cubin or PTX, and `architecture` such as 90.
Image probeImage(const void* original, uint32_t architecture, const Choice& checks);

}  // namespace cusan::patched
