// Nothing says whether a kernel loads or stores through a tensor map. So the memory behind its maps is compared before
// and after its first launches. Without that, two streams that only share their weights could never be called clean.
#pragma once

#include "runtime/kernels/plan.h"

namespace cusan {

/// Spans one watched launch. The caller has `Patching`'s lock.
class MapContents {
 public:
  MapContents(Call& call, Plan& plan, StreamHandle stream);
  /// Once the launch has ended. Also corrects the plan.
  void compare();

 private:
  struct Map {
    size_t word;
    Region region;
    std::optional<uint64_t> digest;
  };

  Call& call_;
  Plan& plan_;
  StreamHandle stream_;
  std::vector<Map> maps_;
};

}  // namespace cusan
