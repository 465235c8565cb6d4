#include "runtime/host/guards/pages.h"

#include <unistd.h>

#include <ctime>
#include <span>

#include "runtime/report/gaps.h"
#include "runtime/report/text.h"

namespace cusan::guards {
namespace {

/// A loop is fast once it has claimed a few pages this often in a row, each time within this many microseconds.
constexpr uint8_t kStreak = 16;
constexpr uint32_t kSoon = 1000;
/// Each further round earns it credit, and a round that is late, as when the thread was preempted, costs some.
constexpr uint8_t kMostStreak = 48;
constexpr uint8_t kCostOfDelay = 16;
constexpr size_t kFewPages = 64;

constexpr size_t kMostEdges = 16384;

}  // namespace

uintptr_t pageSize() {
#ifdef __x86_64__
  return 4096;
#else
  return static_cast<uintptr_t>(getpagesize());
#endif
}

Range pagesAround(Range range) { return {range.begin & -pageSize(), (range.end + pageSize() - 1) & -pageSize()}; }

Range pagesWithin(Range range) {
  const uintptr_t begin = (range.begin + pageSize() - 1) & -pageSize();
  return {begin, std::max(begin, range.end & -pageSize())};
}

int64_t microseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * 1'000'000) + (time.tv_nsec / 1000);
}

void admitUnwatched(const char* cause) {
  writeGap(Gap::UnwatchedHost, Words() << "The host's accesses to some pinned memory were not checked: " << cause);
}

Pages::Page* Pages::find(uintptr_t address) {
  const uintptr_t number = address / pageSize();
  const auto block = blocks_.find(number / Block::kPages);
  return block == blocks_.end() ? nullptr : &block->second.pages[number % Block::kPages];
}

void Pages::each(Range pages, bool onlyGuarded, auto visit) {
  const uintptr_t size = Block::kPages * pageSize();
  for (auto it = blocks_.lower_bound(pages.begin / size); it != blocks_.end() && it->first * size < pages.end; ++it) {
    if (onlyGuarded && it->second.guarded == 0) continue;
    const Range part = pages.within({it->first * size, (it->first + 1) * size});
    for (uintptr_t address = part.begin; address < part.end; address += pageSize()) {
      visit(address, it->second.pages[address / pageSize() % Block::kPages], it->second);
    }
  }
}

void Pages::cover(Range pages) {
  const uintptr_t size = Block::kPages * pageSize();
  for (uintptr_t number = pages.begin / size; number * size < pages.end; ++number) ++blocks_[number].allocations;
}

void Pages::release(Range pages) {
  dropKeys(pages);
  each(pages, false, [](uintptr_t, Page& page, Block&) {
    page.streak = 0;
    page.lingering = Protection::Open;
  });
  bringInStep(pages, true);
  const uintptr_t size = Block::kPages * pageSize();
  for (uintptr_t number = pages.begin / size; number * size < pages.end; ++number) {
    if (--blocks_[number].allocations == 0) blocks_.erase(number);
  }
}

bool Pages::covers(Range pages) const {
  const uintptr_t size = Block::kPages * pageSize();
  const auto block = blocks_.lower_bound(pages.begin / size);
  return block != blocks_.end() && block->first * size < pages.end;
}

void Pages::noteRhythm(Page& page, uint32_t now, bool small) {
  const bool late = now - page.claimedAt > kSoon;
  if (!small || !mayLinger_ || (late && page.streak < kStreak + kCostOfDelay)) {
    page.streak = 0;
    page.lingering = Protection::Open;
  } else if (late) {
    page.streak -= kCostOfDelay;
  } else if (page.streak < kMostStreak) {
    if (++page.streak == kStreak) page.lingering = Protection::Closed;
  }
  page.claimedAt = now;
  inFastLoop_ = page.streak >= kStreak;
}

void Pages::add(const Claim& claim) {
  const auto now = static_cast<uint32_t>(microseconds());
  each(claim.pages, false, [&](uintptr_t, Page& page, Block&) {
    if (page.closers + page.readers == 0) noteRhythm(page, now, claim.pages.size() <= kFewPages * pageSize());
    ++(claim.protection == Protection::Closed ? page.closers : page.readers);
    if (claim.readByPeer) ++page.peers;
    if (page.peers > 0 && page.closers > 0) {
      admitUnwatched("a page held both a message being sent and bytes being written. Align such buffers to pages.");
    }
  });
  changed(claim.pages);
}

void Pages::remove(const Claim& claim) {
  each(claim.pages, false, [&](uintptr_t, Page& page, Block&) {
    --(claim.protection == Protection::Closed ? page.closers : page.readers);
    if (claim.readByPeer) --page.peers;
  });
  changed(claim.pages);
}

void Pages::changed(Range pages) {
  for (Range& known : std::span(changed_).first(changedCount_)) {
    if (pages.begin > known.end || pages.end < known.begin) continue;
    known = {std::min(known.begin, pages.begin), std::max(known.end, pages.end)};
    return;
  }
  if (changedCount_ == changed_.size()) settle();
  changed_[changedCount_++] = pages;
}

void Pages::settle() {
  while (changedCount_ > 0) bringInStep(changed_[--changedCount_], false);
}

void Pages::lend(const void* owner, Range pages, Protection most) {
  dropKeys(pages);
  // A full table makes one of its loans longer and wider, which costs only sight.
  if (loanCount_ == loans_.size()) {
    Loan& last = loans_.back();
    last = {this, {std::min(last.pages.begin, pages.begin), std::max(last.pages.end, pages.end)}, Protection::Open};
    admitUnwatched("too many buffers were in the hands of the system at once.");
  } else {
    loans_[loanCount_++] = {owner, pages, most};
  }
  bringInStep(pages, true);
}

void Pages::endLoans(const void* owner) {
  for (size_t i = loanCount_; i-- > 0;) {
    if (loans_[i].owner != owner) continue;
    const Range pages = loans_[i].pages;
    loans_[i] = loans_[--loanCount_];
    changed(pages);
  }
}

void Pages::lower(uintptr_t address, Protection most) {
  dropKeys(pageOf(address));
  Page* page = find(address);
  page->lingering = std::min(page->lingering, most);
  if (page->current > most) protect(pageOf(address), most);
}

void Pages::wasOpened(uintptr_t address) {
  if (find(address) == nullptr) return;
  lower(address, Protection::Open);
  changed(pageOf(address));
}

bool Pages::dropKeys(Range pages) {
  const uint64_t before = changes_;
  keys_.takeBack(pages, [&](Range keyed) {
    setProtection(keyed, protectionAt(keyed.begin), true);
    ++changes_;
    each(keyed, false, [](uintptr_t, Page& page, Block&) { page.streak = 0; });
  });
  return changes_ != before;
}

void Pages::beforeNewThread() {
  dropKeys({0, -pageSize()});
  keys_.giveUpRights();
}

void Pages::stopLingering() {
  if (!mayLinger_) return;
  mayLinger_ = inFastLoop_ = false;
  dropKeys({0, -pageSize()});
  bringInStep({0, -pageSize()}, true);
}

Protection Pages::protectionAt(uintptr_t address) {
  const Page* page = find(address);
  return page == nullptr ? Protection::Open : page->current;
}

Protection Pages::wantedFor(uintptr_t address, const Page& page) const {
  Protection wanted = mayLinger_ ? std::min(page.current, page.lingering) : Protection::Open;
  if (page.readers > 0) wanted = std::max(wanted, Protection::ReadOnly);
  if (page.closers > 0) wanted = Protection::Closed;
  if (page.peers > 0) wanted = Protection::ReadOnly;
  for (const Loan& loan : std::span(loans_).first(loanCount_)) {
    if (address >= loan.pages.begin && address < loan.pages.end) wanted = std::min(wanted, loan.most);
  }
  return wanted;
}

void Pages::bringInStep(Range pages, bool onlyLower) {
  Range run;
  Protection forRun = Protection::Open;
  each(pages, onlyLower, [&](uintptr_t address, const Page& page, Block&) {
    const Protection wanted = wantedFor(address, page);
    if (wanted == page.current || (onlyLower && wanted > page.current)) return;
    if (address != run.end || wanted != forRun || keys_.hasEdgeAt(address)) {
      protect(run, forRun);
      run.begin = address;
      forRun = wanted;
    }
    run.end = address + pageSize();
  });
  protect(run, forRun);
}

size_t Pages::edgesIn(Range pages) {
  size_t edges = 0;
  Protection before = protectionAt(pages.begin - 1);
  each(pages, false, [&](uintptr_t, const Page& page, Block&) {
    if (page.current != before) ++edges;
    before = page.current;
  });
  return edges + (protectionAt(pages.end) != before ? 1 : 0);
}

/// For the pages of a fast loop that the host comes for in each round.
bool Pages::protectByKey(Range pages, Protection protection) {
  if (!mayLinger_ || loanCount_ > 0 || pages.size() > kFewPages * pageSize()) return false;
  bool fast = true;
  bool visited = true;
  each(pages, false, [&](uintptr_t, const Page& page, Block&) {
    fast = fast && page.streak >= kStreak;
    visited = visited && page.lingering < protection;
  });
  if (!fast || (!keys_.has(pages) && (!visited || dropKeys(pages)))) return false;
  if (keys_.protect(pages, protection)) return true;
  return dropKeys(keys_.abandoned()) && keys_.protect(pages, protection);
}

void Pages::protect(Range pages, Protection protection) {
  if (pages.size() == 0) return;
  size_t before = edgesIn(pages);
  if (edges_ > kMostEdges && before == 0) {
    // Splits no more mappings: a new guard is left out, and one with a hole to come goes whole.
    admitUnwatched("too many separate ranges were pending at once.");
    if (protection > protectionAt(pages.begin)) return;
    const Protection now = protectionAt(pages.begin);
    while (protectionAt(pages.end) == now) pages.end += pageSize();
    before = edgesIn(pages);
  }
  if (!protectByKey(pages, protection)) {
    dropKeys(pages);
    if (!setProtection(pages, protection) && protection != Protection::Open) {
      admitUnwatched("the system refused to protect its pages, as it does for a part of a huge page.");
      protection = Protection::Open;
      setProtection(pages, protection);
    }
  }
  ++changes_;
  edges_ -= before;
  each(pages, false, [&](uintptr_t, Page& page, Block& block) {
    block.guarded += (protection != Protection::Open ? 1 : 0) - (page.current != Protection::Open ? 1 : 0);
    page.current = protection;
  });
  edges_ += edgesIn(pages);
}

}  // namespace cusan::guards
