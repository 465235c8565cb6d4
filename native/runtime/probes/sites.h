// The sites of one device module, read from the pass's note. See runtime/device/abi.h.
#pragma once

#include <string>
#include <vector>

#include "runtime/report/report.h"

namespace cusan::probes {

struct Site {
  uint32_t frame = 0;
  /// 0 if it is known only at run time.
  uint64_t size = 0;
  std::string_view variable;
  uint32_t marks = 0;
  /// Set for a kernel's own entry.
  std::string kernel;
};

class SiteTable {
 public:
  /// `note` must outlive the table.
  explicit SiteTable(std::string_view note);

  /// What ends the names of a note's variables.
  static std::string_view suffixOf(std::string_view note) { return note.substr(0, note.find('\n')); }
  static bool makesCalls(std::string_view note) { return note.find("\nC\n") != std::string_view::npos; }

  /// The first has the number 1.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  /// Innermost first.
  [[nodiscard]] std::vector<Frame> framesOf(const Site& site) const;

 private:
  struct Inlined {
    Frame frame;
    uint32_t caller;
  };

  std::vector<Inlined> frames_;
  std::vector<Site> sites_;
};

}  // namespace cusan::probes
