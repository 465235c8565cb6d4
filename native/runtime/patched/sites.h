// The accesses and kernels of one image, by the numbers that its probes are given.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "runtime/common/lock.h"
#include "runtime/patched/locations.h"
#include "runtime/probes/sites.h"

namespace cusan::patched {

class SiteTable {
 public:
  struct Entry {
    const Location* location;
    /// The mangled names of the function that it stands in, and of its variable.
    std::string function;
    std::string variable{};
    uint64_t size = 0;
    bool isKernel = false;
    std::string unfollowed{};
    std::string unseenReads{};
  };

  /// The first has the number 1. Accesses that a report could not tell apart share one.
  uint32_t add(Entry entry);
  [[nodiscard]] size_t size() const { return entries_.size(); }
  /// Reads the sources for marks of intended races.
  std::optional<probes::Site> find(uint32_t number);
  /// Its innermost line, or null. That lasts as long as the table.
  const Frame* lineOf(uint64_t number);

  Locations locations;

 private:
  /// Whether the frame's line is marked, or the one that names its function.
  bool isMarked(const Frame& frame);

  /// For the two that look sites up, once the table is whole.
  SilentLock lock_;
  std::map<const Location*, Frame> lines_;
  std::vector<Entry> entries_;
  std::map<std::tuple<const Location*, std::string, std::string, uint64_t>, uint32_t> numbers_;
  /// The code before each mark, by file and line.
  std::map<std::string, std::map<uint32_t, std::string>> marks_;
};

}  // namespace cusan::patched
