// Turns kernels' messages into reports and notes.
#pragma once

#include <set>
#include <tuple>

#include "runtime/device/abi.h"
#include "runtime/engine/allocations.h"
#include "runtime/probes/modules.h"

namespace cusan::probes {

class Reporter {
 public:
  void add(const device::Message& message, const LoadedModule& module);
  /// Publishes the races that were held back because a better report of the same lines might still come.
  void finish();

 private:
  /// A site's lines, from the access out to the kernel.
  using Place = std::vector<std::pair<std::string_view, uint32_t>>;

  struct End {
    device::Record record;
    const Site* site;
    std::vector<Frame> frames;

    [[nodiscard]] Place place() const;
  };

  struct Race {
    device::Message message;
    /// One for a race of unknown origin.
    std::vector<End> ends;
    std::optional<Allocation> allocation;
  };

  void addRace(const Race& race);
  void publishOnce(const Race& race);

  std::vector<Race> heldBack_;
  /// The ends of every race that has two, intended ones too.
  std::set<Place> explained_;
  std::set<std::set<Place>> published_;
  std::set<std::pair<std::string, device::Topic>> noted_;
};

}  // namespace cusan::probes
