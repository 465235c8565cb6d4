#pragma once

#include <deque>

#include "runtime/probes/session.h"
#include "runtime/probes/sites.h"

namespace cusan::probes {

/// A fat binary with probes.
struct Module {
  const void* handle;
  FunctionOf functionOf;
  /// Any of its kernels, by which the driver's module is found. Null once it is unloaded.
  const void* hostStub;
  /// One for each architecture and device module. Copied, as a report may come after its library is unloaded.
  std::vector<std::string> notes;
};

/// The sites of a fat binary as one device runs it: its device modules' tables, numbered on from one to the next.
class LoadedModule {
 public:
  const SiteTable& add(std::string_view note) { return tables_.emplace_back(note); }

  [[nodiscard]] uint32_t siteCount() const {
    size_t count = 0;
    for (const SiteTable& table : tables_) count += table.sites().size();
    return static_cast<uint32_t>(count);
  }

  struct Found {
    const Site* site = nullptr;
    std::vector<Frame> frames;
  };

  /// Without a site for a number that is none of the module's, as a stray write by the program could make.
  [[nodiscard]] Found find(uint32_t number) const {
    size_t index = number - 1;
    for (const SiteTable& table : tables_) {
      if (index < table.sites().size()) return {&table.sites()[index], table.framesOf(table.sites()[index])};
      index -= table.sites().size();
    }
    return {};
  }

 private:
  std::deque<SiteTable> tables_;
};

}  // namespace cusan::probes
