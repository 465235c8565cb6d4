// runtime/device/machine.h for one CPU thread, which plays a launch's threads in turn.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/device/warp_clock.h"

namespace cusan::device {

/// The detector's memory. The newest one is the one in use.
struct Machine {
  static constexpr uint32_t kBits = 12;
  static inline Machine* current = nullptr;

  explicit Machine(uint32_t mailboxSize = kMailboxSize) {
    context = {state.get(),
               mailbox.get(),
               nullptr,
               {watches.data(), kBits},
               {shadow.data(), kBits},
               mailboxSize,
               0,
               0,
               0,
               0,
               0};
    current = this;
  }

  /// The messages since the last call, after which each may be sent again.
  std::vector<Message> take() {
    const Message* first = mailbox->messages.data();
    state->reported = {};
    return {first, first + std::min(std::exchange(state->messages, 0), context.mailboxSize)};
  }

  std::unique_ptr<State> state = std::make_unique<State>();
  std::unique_ptr<Mailbox> mailbox = std::make_unique<Mailbox>();
  std::vector<Record> watches = std::vector<Record>(recordsIn(kBits, kWatchesPerCell));
  std::vector<Record> shadow = std::vector<Record>(recordsIn(kBits, kShadowPerCell));
  Context context{};
};

/// The clocks with which some lanes come to a meeting.
struct Lanes {
  std::vector<WarpClock> clocks;

  [[nodiscard]] uint32_t greatest(auto of) const {
    uint32_t result = 0;
    for (const WarpClock& clock : clocks) result = std::max<uint32_t>(result, of(clock));
    return result;
  }

  [[nodiscard]] uint32_t any(auto of) const {
    uint32_t result = 0;
    for (const WarpClock& clock : clocks) result |= of(clock);
    return result;
  }
};

inline const Context& context() { return Machine::current->context; }

inline Record load(const Record* slot) { return *slot; }
inline void store(Record* slot, Record record) { *slot = record; }
inline Record exchange(Record* slot, Record record) { return std::exchange(*slot, record); }
inline void prefetch(const Record*) {}
inline Record claim(Record* slot, Record record) { return slot->site == 0 ? exchange(slot, record) : *slot; }

inline uint64_t load(const uint64_t* word) { return *word; }
inline uint64_t compareAndSwap(uint64_t* word, uint64_t expected, uint64_t desired) {
  return *word == expected ? std::exchange(*word, desired) : *word;
}
inline uint64_t add(uint64_t* word, uint64_t amount) { return std::exchange(*word, *word + amount); }
inline uint32_t add(uint32_t* word, uint32_t amount) { return std::exchange(*word, *word + amount); }
inline void raise(uint64_t* word, uint64_t least) { *word = std::max(*word, least); }

inline void fence() {}
inline void pause(uint32_t) {}
inline uint64_t addressOf(const void* pointer, bool) { return reinterpret_cast<uintptr_t>(pointer); }
inline Shape shape() { return {{3, 1}, {64, 1}, 64}; }

}  // namespace cusan::device
