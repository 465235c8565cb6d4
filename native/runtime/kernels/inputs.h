// A launch like others touches the same bytes unless data leads it elsewhere. This keeps track of whether what a kind
// of launch reads has been written since it was last watched, and of whether that has ever made a difference.
#pragma once

#include "runtime/kernels/pattern.h"

namespace cusan {

class Inputs {
 public:
  /// From the best to the worst.
  enum class Outlook : uint8_t {
    /// All that has changed has been seen to change without effect.
    Settled,
    /// Some of it comes from the host, which may have sent the same values each time that it was watched.
    Unsure,
    /// Some of it has changed for the first time.
    New,
  };

  /// After a look. `agreed` says that it showed the same bytes as the last.
  void note(const Pattern& pattern, const Pointers& pointers, const Allocations& allocations, bool agreed) {
    if (!agreed) inputs_.clear();
    size_t index = 0;
    pattern.forEachInput(pointers, allocations, [&](uintptr_t address, const Allocation* holder) {
      const Version now = versionOf(address, holder);
      if (index == inputs_.size()) inputs_.push_back({now, isFollowed(holder) ? Outlook::New : Outlook::Unsure});
      auto& [seen, ifChanged] = inputs_[index++];
      if (seen == now || !isFollowed(holder)) return;
      const bool sentAgain = seen.address == address && holder->copiedTo;
      ifChanged = std::min(ifChanged, sentAgain ? Outlook::Unsure : Outlook::Settled);
      seen = now;
    });
  }

  /// Another place has seen the same bytes for the same arguments, so no first change is waited for.
  void second() {
    for (Input& input : inputs_) input.ifChanged = std::min(input.ifChanged, Outlook::Unsure);
  }

  [[nodiscard]] Outlook outlook(const Pattern& pattern, const Pointers& pointers,
                                const Allocations& allocations) const {
    Outlook worst = Outlook::Settled;
    size_t index = 0;
    pattern.forEachInput(pointers, allocations, [&](uintptr_t address, const Allocation* holder) {
      const auto& [seen, ifChanged] = inputs_[index++];
      if (!isFollowed(holder)) worst = std::max(worst, Outlook::Unsure);
      if (seen != versionOf(address, holder)) worst = std::max(worst, ifChanged);
    });
    return worst;
  }

 private:
  struct Version {
    uintptr_t address;
    uint64_t written;

    bool operator==(const Version&) const = default;
  };
  struct Input {
    Version seen;
    Outlook ifChanged;
  };

  /// Whether all writes to it are seen, as host code's are not.
  static bool isFollowed(const Allocation* holder) { return holder != nullptr && holder->space == Space::Device; }
  static Version versionOf(uintptr_t address, const Allocation* holder) {
    return {address, holder != nullptr ? holder->written : 0};
  }

  std::vector<Input> inputs_;
};

}  // namespace cusan
