// x86's protection keys. A thread changes its own rights to a key's pages with no system call, and all other threads
// have none. So a key can guard the pages of a fast loop, for as long as only the loop's thread uses them.
#pragma once

#include <array>
#include <utility>

#include "runtime/host/guards/protection.h"

namespace cusan::guards {

class Keys {
 public:
  /// Guards just these pages by a key of the calling thread's, which they get if need be. False if there is none.
  bool protect(Range pages, Protection protection);
  /// Whether just these pages have a key.
  [[nodiscard]] bool has(Range pages) const;
  /// The pages of a key of the calling thread's whose loop seems to be over, or none.
  [[nodiscard]] Range abandoned() const;
  /// Whether the pages of a key begin or end there.
  [[nodiscard]] bool hasEdgeAt(uintptr_t address) const {
    return std::ranges::any_of(keys_,
                               [&](const Key& it) { return it.pages.begin == address || it.pages.end == address; });
  }

  /// Frees the keys of any of `pages`, and calls `restore` with the pages of each.
  void takeBack(Range pages, auto restore) {
    for (Key& key : keys_) {
      if (key.pages.size() > 0 && key.pages.meets(pages)) restore(std::exchange(key.pages, {}));
    }
  }

  /// Whether the calling thread has ever had a key. Needs no lock.
  static bool wereUsedHere();
  /// A thread starts with its maker's rights.
  void giveUpRights();

 private:
  /// Each stays its thread's, since no other can take that thread's rights away.
  struct Key {
    int number = 0;
    const void* thread = nullptr;
    Range pages;
    uint64_t lastRequest = 0;
  };

  bool usableHere();

  /// The program may want some of the process's fifteen too.
  std::array<Key, 6> keys_{};
  /// Open in each thread that uses keys, but not in its signal handlers, whose changes of rights do not last.
  int witness_ = 0;
  /// Calls of `protect`.
  uint64_t requests_ = 0;
};

/// As mprotect, and true if it succeeds. With `unkey`, the pages lose their key.
bool setProtection(Range pages, Protection protection, bool unkey = false);

}  // namespace cusan::guards
