// What kernels read that no patch sees: `__constant__` variables and textures. Their PTX names both.
#pragma once

#include "runtime/kernels/unwatched_reads.h"
#include "runtime/patched/images.h"

namespace cusan::patched {

class NamedReads {
 public:
  NamedReads() = default;
  NamedReads(Contents contents, Locations& locations);

  [[nodiscard]] std::vector<UnwatchedRead> of(const std::string& kernel) const;

 private:
  std::map<std::string, std::vector<UnwatchedRead>> byKernel_;
  /// What any kernel of an image without PTX may read.
  std::vector<UnwatchedRead> common_{{.source = UnwatchedRead::Source::TextureOfAnyArgument}};
};

}  // namespace cusan::patched
