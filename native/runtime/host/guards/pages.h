// Keeps the protection of pinned pages in step with the work that is pending on them.
#pragma once

#include <array>
#include <map>

#include "runtime/host/guards/keys.h"

namespace cusan::guards {

uintptr_t pageSize();
/// All the pages that a range touches, and those that it fills.
Range pagesAround(Range range);
Range pagesWithin(Range range);
inline Range pageOf(uintptr_t address) { return pagesAround({address, address + 1}); }
inline bool overlap(Range one, Range other) { return one.within(other).size() > 0; }

int64_t microseconds();

/// Says that the host's accesses to some pinned memory go unchecked, and why.
void admitUnwatched(const char* cause);

/// All ranges are of whole pages. Only `cover` and `release` use the heap.
class Pages {
 public:
  /// What one piece of pending work asks for.
  struct Claim {
    Range pages;
    Protection protection;
    /// Another process may read these pages through the system, as MPI does with large messages.
    bool readByPeer = false;
  };

  /// Makes room for the pages of an allocation, and gives it back.
  void cover(Range pages);
  void release(Range pages);
  /// False if none of them is near an allocation.
  [[nodiscard]] bool covers(Range pages) const;

  /// These take effect at the next `settle`.
  void add(const Claim& claim);
  void remove(const Claim& claim);
  void settle();
  [[nodiscard]] bool unsettled() const { return changedCount_ > 0; }

  /// Holds the protection at `most` or below, from now until the owner's loans are ended.
  void lend(const void* owner, Range pages, Protection most = Protection::Open);
  void endLoans(const void* owner);

  /// Takes down what is more than `most` on a page, until it is next claimed. The host is expected back.
  void lower(uintptr_t address, Protection most);
  /// Records that a page was opened behind our back.
  void wasOpened(uintptr_t address);
  /// Guards these pages in the usual way again, for all threads alike. False if none of them had a key.
  bool dropKeys(Range pages);
  void beforeNewThread();
  /// From now on no guard outlasts its work.
  void stopLingering();
  /// Whether the latest claim was one of a fast loop's.
  [[nodiscard]] bool inFastLoop() const { return inFastLoop_; }

  [[nodiscard]] Protection protectionAt(uintptr_t address);
  /// Grows with each change of protection.
  [[nodiscard]] uint64_t changes() const { return changes_; }

 private:
  struct Page {
    uint32_t closers = 0;
    uint32_t readers = 0;
    uint32_t peers = 0;
    /// When it was last claimed while free, in microseconds, and how often in a row that came soon after the last.
    uint32_t claimedAt = 0;
    uint8_t streak = 0;
    Protection current = Protection::Open;
    /// How much of a guard may stay up once its work is over. That spares a fast loop its system calls.
    Protection lingering = Protection::Open;
  };
  struct Block {
    static constexpr size_t kPages = 256;
    std::array<Page, kPages> pages;
    size_t allocations = 0;
    size_t guarded = 0;
  };
  struct Loan {
    const void* owner;
    Range pages;
    Protection most;
  };

  Page* find(uintptr_t address);
  /// Calls `visit(address, page, block)`, perhaps passing over blocks with no guard up.
  void each(Range pages, bool onlyGuarded, auto visit);
  void noteRhythm(Page& page, uint32_t now, bool small);
  void changed(Range pages);
  [[nodiscard]] Protection wantedFor(uintptr_t address, const Page& page) const;
  void bringInStep(Range pages, bool onlyLower);
  void protect(Range pages, Protection protection);
  bool protectByKey(Range pages, Protection protection);
  size_t edgesIn(Range pages);

  std::map<uintptr_t, Block> blocks_;
  Keys keys_;
  std::array<Range, 32> changed_;
  size_t changedCount_ = 0;
  std::array<Loan, 1024> loans_{};
  size_t loanCount_ = 0;
  /// Places where the protection changes. Each splits one of the process's mappings, of which it may have 65,530.
  size_t edges_ = 0;
  uint64_t changes_ = 1;
  bool mayLinger_ = true;
  bool inFastLoop_ = false;
};

}  // namespace cusan::guards
