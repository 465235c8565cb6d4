// Tells which launches were checked exactly, and which were sampled.
#pragma once

#include <map>

#include "runtime/device/abi.h"
#include "runtime/probes/sites.h"

namespace cusan::probes {

class Coverage {
 public:
  void add(const Site& kernel, const device::Tally& tally);
  /// Counts and notes what has been added, and forgets it.
  void publish();

 private:
  struct Launches {
    uint64_t exact = 0;
    uint64_t sampled = 0;
    std::string unseenReads;
  };

  [[nodiscard]] std::string mostSampled() const;

  std::map<std::string, Launches> kernels_;
};

}  // namespace cusan::probes
