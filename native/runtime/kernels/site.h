// One place that launches one kernel, and what watching its launches has taught. A patched kernel runs some tens of
// times slower, so a launch is watched only until others like it have agreed, and again when it comes near a race.
//
// Launches are alike if their shapes and their arguments are, but for where the pointers point. Arguments that have
// changed without changing the bytes, as seeds, step sizes and a struct's padding do, are learnt and left out.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/kernels/inputs.h"

namespace cusan {

/// The hashes of what a kernel's sites have seen for which arguments. One site's sighting seconds another's.
using Lessons = std::unordered_set<uint64_t>;

class Site {
 public:
  struct Forecast {
    /// Null if nothing like it has been seen often enough. Valid until the site next learns.
    const Pattern* pattern = nullptr;
    /// It should be watched all the same.
    bool due = false;
    /// It reads data that may lead it elsewhere.
    bool dataMayDiffer = false;
  };

  Forecast forecast(const Shape& shape, const Pointers& pointers, const Allocations& allocations);
  /// Valid until the site next learns.
  const Pattern& learn(const Shape& shape, const Pointers& pointers, Sighting sighting, const Allocations& allocations,
                       Lessons& lessons);
  /// For a sighting that is not whole, from which nothing is learnt.
  Pattern describe(const Pointers& pointers, Sighting sighting, const Allocations& allocations) const;

  Lookout lookout;
  /// A launch did not end while it was waited for. It may wait for the host, so the next is not watched.
  bool stalls = false;

 private:
  /// The shape, then the arguments with each pointer's own value taken out.
  using Key = LibcVector<uint64_t>;

  struct Variant {
    Key key;
    Pattern pattern;
    /// How many sightings in a row have shown the pattern.
    uint32_t agreed = 1;
    /// How often the very same arguments have led to other bytes.
    uint32_t surprises = 0;
    uint32_t sinceLook = 0;
    uint32_t interval = 1;
    Inputs inputs{};
  };
  /// What is known of one half of a key's word.
  enum class Bearing : uint8_t { Unknown, ChangedOnce, None, Matters };

  static Key keyOf(const Shape& shape, const Pointers& pointers);
  [[nodiscard]] uint64_t hashOf(const Key& key) const;
  [[nodiscard]] bool mayBlur(const Pointers& pointers, uint32_t agreement) const;
  void noteUses(const Pattern& pattern, const Pointers& pointers);
  void compare(Variant& variant, const Key& key, const Pattern& pattern, const Pointers& pointers);
  void leaveOutDifferences(const Key& key, const Key& like);
  /// False if two variants that differ have become one.
  bool regroup();

  std::unordered_map<uint64_t, Variant> variants_;
  std::vector<Bearing> bearings_;
  /// The bits of a key that are left out.
  Key ignored_;
  std::vector<uint32_t> idle_;

  /// For launches whose bytes are new each time: the allocations that they have all used, and for how many sightings.
  Pattern uses_;
  uint32_t usesAgreed_ = 0;
  std::vector<bool> wasPointer_;
  /// Sightings since a variant was last reused, and the hashes of the keys that were blurred instead.
  uint32_t novelties_ = 0;
  std::unordered_set<uint64_t> blurredKeys_;
};

}  // namespace cusan
