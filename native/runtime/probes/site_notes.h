// The sites of a rebuilt program, read from the pass's notes. See runtime/device/abi.h.
#pragma once

#include <deque>

#include "runtime/probes/sites.h"

namespace cusan::probes {

/// A fat binary as one device runs it: its device modules' sites, numbered on from one to the next.
class SiteNotes : public Sites {
 public:
  /// What ends the names of a note's variables.
  static std::string_view suffixOf(std::string_view note) { return note.substr(0, note.find('\n')); }
  static bool makesCalls(std::string_view note) { return note.find("\nC\n") != std::string_view::npos; }

  struct Kernel {
    uint32_t number;
    std::string_view mangledName;
  };

  /// `note` must outlive this. Returns its kernels, in order.
  std::vector<Kernel> add(std::string_view note);

  [[nodiscard]] uint32_t count() const { return static_cast<uint32_t>(entries_.size()); }
  [[nodiscard]] std::optional<Site> find(uint32_t number) const override;

 private:
  struct Inlined {
    Frame frame;
    const Inlined* caller;
  };

  struct Entry {
    const Inlined* frame;
    uint64_t size;
    std::string_view variable;
    uint32_t marks;
    std::string_view mangledName{};
  };

  /// An instruction without a probe.
  struct Omission {
    uint32_t kernel;
    const Inlined* frame;
    std::string_view instruction;
    bool onlyReads;
  };

  [[nodiscard]] std::string listOmissions(uint32_t kernel, bool onlyReads) const;

  std::deque<Inlined> frames_;
  std::vector<Entry> entries_;
  std::vector<Omission> omissions_;
};

}  // namespace cusan::probes
