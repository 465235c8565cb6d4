// The reference for the shadow: a full vector clock for each thread and each asynchronous access, and every access
// kept. It follows the rules of docs/reference/kernels.md, and shares no code with the shadow.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "runtime/device/abi.h"

namespace cusan::device {

/// For each thread, how many of its events come before. An asynchronous access is a thread of its own.
struct Clock : std::map<size_t, uint32_t> {
  void join(const Clock& other) {
    for (const auto& [who, time] : other) (*this)[who] = std::max((*this)[who], time);
  }
  [[nodiscard]] bool has(size_t who, uint32_t time) const { return contains(who) && at(who) >= time; }
};

/// What a thread knows, hands on, or finds at a word.
struct View {
  Clock acquired;
  /// What would be acquired if no acquire were needed.
  Clock seen;
  /// What a fence of each scope would acquire.
  std::array<Clock, kScopes> pending;

  void join(const View& other) {
    acquired.join(other.acquired);
    seen.join(other.seen);
    for (uint32_t scope = 0; scope < kScopes; ++scope) pending[scope].join(other.pending[scope]);
  }
};

class Clocks {
 public:
  /// A word, and the block that owns it if it is in shared memory.
  using Word = std::pair<uint64_t, int>;

  explicit Clocks(std::vector<uint32_t> blocks) : blocks_(std::move(blocks)), threads_(blocks_.size()) {}

  /// Returns the access's number, from 1.
  uint32_t access(size_t who, Word word, uint32_t kind) { return record(who, who, word, kind); }

  /// `done` is what a thread knows once the access has ended.
  uint32_t copy(size_t who, Word word, uint32_t kind, View& done) {
    const size_t agent = threads_.size() + events_.size();
    done.acquired[agent] = done.seen[agent] = 1;
    return record(who, agent, word, kind);
  }

  void fence(size_t who, Scope scope, uint32_t order) {
    Person& me = threads_[who];
    for (uint32_t i = 0; i <= static_cast<uint32_t>(scope); ++i) {
      if ((order & kAcquires) != 0) me.view.acquired.join(me.view.pending[i]);
    }
    for (uint32_t i = 0; i <= static_cast<uint32_t>(scope); ++i) {
      if ((order & kReleases) != 0) me.fenced[i] = me.view;
    }
  }

  /// A write to a flag, and then a read of it, as `how` has them.
  void signal(size_t who, Word word, uint32_t how) {
    Person& me = threads_[who];
    const auto widest = static_cast<uint32_t>(scopeOf(how & kKindMask));
    for (uint32_t scope = 0; isWrite(how) && scope <= widest; ++scope) {
      flags_[{word, scope, groupOf(who, scope)}].join((how & kReleases) != 0 ? me.view : me.fenced[scope]);
    }
    for (uint32_t scope = 0; (how & kObserves) != 0 && scope <= widest; ++scope) {
      const View& found = flags_[{word, scope, groupOf(who, scope)}];
      me.view.seen.join(found.seen);
      ((how & kAcquires) != 0 ? me.view.acquired : me.view.pending[scope]).join(found.acquired);
    }
  }

  /// What a relaxed arrival hands on to the threads of a scope.
  [[nodiscard]] const View& fencedBy(size_t who, Scope scope) const {
    return threads_[who].fenced[static_cast<uint32_t>(scope)];
  }

  /// After a relaxed wait. A fence of any scope then acquires what was brought.
  void see(size_t who, View brought) {
    brought.pending[0].join(std::exchange(brought.acquired, {}));
    threads_[who].view.join(brought);
  }

  View& viewOf(size_t who) { return threads_[who].view; }

  /// Later accesses with the earlier ones that they race with.
  std::set<std::pair<uint32_t, uint32_t>> races;
  std::set<Word> racyWords;
  /// Conflicts of different threads that something orders.
  size_t orderedConflicts = 0;

  [[nodiscard]] Word wordOf(uint32_t access) const { return events_[access - 1].word; }

 private:
  struct Person {
    View view;
    std::array<View, kScopes> fenced;
  };
  struct Event {
    size_t who;
    size_t agent;
    uint32_t time;
    Word word;
    uint32_t kind;
  };

  [[nodiscard]] uint32_t groupOf(size_t who, uint32_t scope) const {
    return std::array<uint32_t, kScopes>{blocks_[who], blocks_[who] / 2, 0}[scope];
  }

  [[nodiscard]] bool reaches(const Event& from, const Event& to) const {
    const auto scope = static_cast<uint32_t>(scopeOf(from.kind));
    return isAtomic(from.kind) && groupOf(from.who, scope) == groupOf(to.who, scope);
  }

  uint32_t record(size_t who, size_t agent, Word word, uint32_t kind) {
    View& view = threads_[who].view;
    const uint32_t time = agent == who ? view.seen[who] = ++view.acquired[who] : 1;
    const Event now{who, agent, time, word, kind};
    const auto number = static_cast<uint32_t>(events_.size() + 1);
    for (uint32_t earlier = 1; earlier < number; ++earlier) {
      const Event& then = events_[earlier - 1];
      if (then.word != word || !(isWrite(then.kind) || isWrite(kind))) continue;
      if (reaches(then, now) && reaches(now, then)) continue;
      if ((isAtomic(kind) ? view.seen : view.acquired).has(then.agent, then.time)) {
        orderedConflicts += blocks_[then.who] != blocks_[who] || then.agent != then.who ? 1 : 0;
      } else {
        races.emplace(number, earlier);
        racyWords.insert(word);
      }
    }
    events_.push_back(now);
    return number;
  }

  std::vector<uint32_t> blocks_;
  std::vector<Person> threads_;
  std::map<std::tuple<Word, uint32_t, uint32_t>, View> flags_;
  std::vector<Event> events_;
};

}  // namespace cusan::device
