#pragma once

#include <array>
#include <map>

#include "runtime/common/libc_heap.h"
#include "runtime/common/token.h"

namespace cusan {

/// An ordered map that remembers where it found its keys. Programs name the same starts again and again, and between
/// two of their calls the tree has left the processor's cache, so that each level of a search waits for memory.
template <typename Value>
class AddressMap {
  using Tree = std::map<uintptr_t, Value, std::less<>, LibcHeap<std::pair<const uintptr_t, Value>>>;

 public:
  using Place = Tree::iterator;

  AddressMap() = default;
  AddressMap(const AddressMap&) = delete;
  AddressMap& operator=(const AddressMap&) = delete;

  /// Reading it changes nothing, so several threads may.
  [[nodiscard]] const Tree& tree() const { return tree_; }
  Place begin() { return tree_.begin(); }
  Place end() { return tree_.end(); }

  /// The first entry at or after `address`.
  Place from(uintptr_t address) {
    Hint& hint = hintFor(address);
    if (hint.key == address && address != 0) return hint.place;
    const auto place = tree_.lower_bound(address);
    if (place != tree_.end() && place->first == address) hint = {address, place};
    return place;
  }

  /// `next` is `from(address)`, and does not lie at that address.
  Place insert(Place next, uintptr_t address, Value value) {
    return (hintFor(address) = {address, tree_.emplace_hint(next, address, std::move(value))}).place;
  }

  Place erase(Place place) {
    if (Hint& hint = hintFor(place->first); hint.key == place->first) hint.key = 0;
    return tree_.erase(place);
  }

  void eraseIf(auto spent) {
    for (auto place = begin(); place != end();) place = spent(*place) ? erase(place) : std::next(place);
  }

 private:
  struct Hint {
    uintptr_t key = 0;
    Place place;
  };

  static constexpr int kHintBits = 11;
  Hint& hintFor(uintptr_t address) { return hints_[(address * kGoldenRatio) >> (64 - kHintBits)]; }

  Tree tree_;
  std::array<Hint, 1 << kHintBits> hints_{};
};

}  // namespace cusan
