// runtime/device/machine.h for one CPU thread, which plays a launch's threads in turn.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/device/events.h"
#include "runtime/device/layout.h"

namespace cusan::device {

inline uint32_t seed = 0;

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("seed %u: %s\n", seed, what);
  std::exit(1);
}

/// The detector's memory, and the running thread's registers. The newest one is the one in use.
struct Machine {
  static constexpr uint32_t kWatchBits = 12;
  static inline Machine* current = nullptr;

  explicit Machine(size_t bytes = size_t{96} << 20) : memory(std::calloc(bytes, 1), std::free) {
    context.state = state.get();
    context.mailbox = mailbox.get();
    context.watches = {watches.data(), kWatchBits};
    context.mailboxSize = kMailboxSize;
    layOut(context, memory.get(), bytes);
    current = this;
  }

  /// The messages since the last call, after which each may be sent again.
  std::vector<Message> take() {
    const Message* first = mailbox->messages.data();
    if (state->messages != 0) state->reported = {};
    return {first, first + std::min(std::exchange(state->messages, 0), context.mailboxSize)};
  }

  std::unique_ptr<State> state = std::make_unique<State>();
  std::unique_ptr<Mailbox> mailbox = std::make_unique<Mailbox>();
  std::vector<Record> watches = std::vector<Record>(recordsOfWatches(kWatchBits));
  std::unique_ptr<void, void (*)(void*)> memory;
  Context context{};
  /// Clusters are of two blocks.
  Shape shape{{{4, 1}, {64, 1}}, 4, 64, 2};
  uint32_t block = 0;
  uint32_t thread = 0;
  /// The program's words, by address.
  std::map<uint64_t, uint32_t> words;
};

/// Runs some lanes side by side, each until it needs the others' values.
class Warp {
 public:
  static void run(size_t lanes, const std::function<void(size_t)>& body) {
    static std::array<std::array<char, 1 << 16>, kWarpSize> stacks;
    body_ = &body;
    finished_ = 0;
    for (size_t lane = 0; lane < lanes; ++lane) {
      getcontext(&lanes_[lane]);
      lanes_[lane].uc_stack = {stacks[lane].data(), 0, stacks[lane].size()};
      lanes_[lane].uc_link = &main_;
      makecontext(&lanes_[lane], start, 0);
    }
    while (finished_ == 0) {
      values_ = std::exchange(offered_, {});
      for (lane_ = 0; lane_ < lanes; ++lane_) swapcontext(&main_, &lanes_[lane_]);
    }
    require(finished_ == lanes, "lanes have parted");
  }

  static const std::vector<uint32_t>& share(uint32_t mine) {
    offered_.push_back(mine);
    swapcontext(&lanes_[lane_], &main_);
    return values_;
  }

 private:
  static void start() {
    (*body_)(lane_);
    ++finished_;
  }

  static inline ucontext_t main_;
  static inline std::array<ucontext_t, kWarpSize> lanes_;
  static inline const std::function<void(size_t)>* body_;
  static inline size_t lane_;
  static inline size_t finished_;
  static inline std::vector<uint32_t> offered_;
  static inline std::vector<uint32_t> values_;
};

inline const Context& context(const Thread&) { return Machine::current->context; }

inline Words load(const Words* slot) {
  Words words;
  __builtin_memcpy(&words, slot, sizeof(words));
  return words;
}
inline void store(Words* slot, Words words) { __builtin_memcpy(slot, &words, sizeof(words)); }
inline Words exchange(const Thread&, Record* slot, Words words) {
  return std::bit_cast<Words>(std::exchange(*slot, std::bit_cast<Record>(words)));
}
inline Record claim(const Thread&, Record* slot, Record record) {
  return slot->site == 0 ? std::exchange(*slot, record) : *slot;
}

inline void prefetch(const Record*) {}

inline uint64_t load(const uint64_t* word) { return *word; }
inline uint32_t load(const uint32_t* word) { return *word; }
inline Words loadCached(const Words* slot) { return load(slot); }
inline uint64_t loadCached(const uint64_t* word) { return *word; }
inline uint32_t loadCached(const uint32_t* word) { return *word; }
inline void store(uint64_t* word, uint64_t value) { *word = value; }
inline void store(uint32_t* word, uint32_t value) { *word = value; }
inline uint32_t exchange(uint32_t* word, uint32_t value) { return std::exchange(*word, value); }
inline uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired) {
  return *word == expected ? std::exchange(*word, desired) : *word;
}
inline uint64_t add(uint64_t* word, uint64_t amount) { return std::exchange(*word, *word + amount); }
inline uint32_t add(uint32_t* word, uint32_t amount) { return std::exchange(*word, *word + amount); }

inline void fence() {}
inline void fenceForHost() {}
inline void pause(uint32_t) {}

template <typename Function>
inline Function* seldom(Function* function) {
  return function;
}
inline bool isFirstWith(uint64_t) { return true; }
inline uint32_t maxInWarp(uint32_t, uint32_t mine) { return std::ranges::max(Warp::share(mine)); }
inline uint32_t orInWarp(uint32_t, uint32_t mine) {
  for (const uint32_t theirs : Warp::share(mine)) mine |= theirs;
  return mine;
}
inline uint32_t highestBit(uint32_t bits) { return std::bit_width(bits) - 1; }

inline uint32_t peek(Place place) { return Machine::current->words[place.address]; }
inline Shape shape() { return Machine::current->shape; }
inline uint32_t blockInGrid() { return Machine::current->block; }
inline uint32_t threadInBlock() { return Machine::current->thread; }
inline uint32_t clusterOf(uint32_t block) { return block - (block % shape().clusterSize); }

}  // namespace cusan::device
