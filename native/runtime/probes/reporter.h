// Turns kernels' messages into reports and notes.
#pragma once

#include <set>

#include "runtime/device/abi.h"
#include "runtime/engine/allocations.h"
#include "runtime/probes/sites.h"

namespace cusan::probes {

class Reporter {
 public:
  /// `hearsToolkit`: races within the algorithms of CUB and Thrust are reported too, which no program can mend.
  explicit Reporter(bool hearsToolkit) : hearsToolkit_(hearsToolkit) {}

  /// `peers` are the sites of the message's `peerModule`.
  void add(const device::Message& message, const Sites& mine, const Sites& peers);
  /// Publishes the races that were held back because a better report of the same lines might still come.
  void finish();

 private:
  /// A site's lines, from the access out to the kernel.
  using Place = std::vector<std::pair<std::string_view, uint32_t>>;

  struct End {
    device::Record record;
    device::Extents extents;
    Site site;

    [[nodiscard]] Place place() const;
  };

  struct Race {
    device::Message message;
    /// One for a race of unknown origin.
    std::vector<End> ends;
    std::optional<Allocation> allocation;
    /// Its kernel has an instruction that is not followed, and that may order the two.
    bool doubtful;
  };

  std::optional<End> endOf(device::Record record, const device::Extents& extents, const Sites& sites, uint32_t kernel);
  void addRace(const Race& race);
  void publishOnce(const Race& race);

  bool hearsToolkit_;
  std::set<std::string> leftOut_;
  std::vector<Race> heldBack_;
  /// The ends of every race that has two, intended ones too.
  std::set<Place> explained_;
  std::set<std::set<Place>> published_;
  /// Of kernels, for the frames of sites that have none.
  std::set<std::string> names_;
};

}  // namespace cusan::probes
