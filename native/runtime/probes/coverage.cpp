#include "runtime/probes/coverage.h"

#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan::probes {

void Coverage::add(const Site& kernel, const device::Tally& tally) {
  Launches& launches = kernels_[kernel.kernel];
  launches.exact += tally.exact;
  launches.sampled += tally.sampled;
  if (!kernel.unseenReads.empty()) launches.unseenReads = kernel.unseenReads;
}

std::string Coverage::mostSampled() const {
  constexpr size_t kMostNamed = 4;
  std::multimap<uint64_t, std::string, std::greater<>> ranked;
  for (const auto& [name, launches] : kernels_) {
    if (launches.sampled == 0) continue;
    ranked.emplace(launches.sampled,
                   Words() << name << " (" << launches.sampled << " of " << launches.sampled + launches.exact << ")");
  }
  std::string list;
  size_t named = 0;
  for (const auto& [sampled, text] : ranked) {
    if (named == kMostNamed) return list.append(Words() << " and " << ranked.size() - named << " more");
    list.append(named++ == 0 ? "" : ", ").append(text);
  }
  return list;
}

void Coverage::publish() {
  if (kernels_.empty()) return;
  Launches all;
  for (const auto& [name, launches] : kernels_) {
    all.exact += launches.exact;
    all.sampled += launches.sampled;
    if (launches.unseenReads.empty()) continue;
    writeNote("Kernel " + name +
              " reads through a texture or a surface, which is not checked: " + launches.unseenReads + ".");
  }
  count(Counter::ExactLaunches, all.exact);
  count(Counter::SampledLaunches, all.sampled);
  const std::string exact(Words() << "Inside kernels, " << all.exact << " of " << all.exact + all.sampled
                                  << " launches were checked exactly.");
  // With records, the counters say as much.
  if (all.sampled == 0 && !recordsWanted()) writeNote(exact);
  if (all.sampled > 0) writeNote(exact + " Sampled: " + mostSampled() + ".");
  kernels_.clear();
}

}  // namespace cusan::probes
