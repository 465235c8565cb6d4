// The nodes that a search has yet to visit. A few lie in the thread's own memory. More than that take a stretch of the
// log, which the thread keeps for its later searches.
#pragma once

#include "runtime/device/log.h"

namespace cusan::device {

class Frontier {
 public:
  enum class Order : uint8_t { FirstIn, Latest };

  CUSAN_INLINE explicit Frontier(Thread& thread) : thread_(thread) {}

  CUSAN_INLINE void restart(Order order) {
    order_ = order;
    first_ = end_ = 0;
  }

  [[nodiscard]] CUSAN_INLINE bool isEmpty() const { return first_ == end_; }

  /// False if there is no room.
  CUSAN_OUT_OF_LINE bool add(Knowledge knowledge) {
    if (end_ >= kNear && (order_ == Order::FirstIn || end_ == kNear + kFar || !hasStretch())) return false;
    uint32_t index = end_++;
#pragma unroll 1
    for (; order_ == Order::Latest && index != 0 && at((index - 1) / 2) < knowledge; index = (index - 1) / 2) {
      at(index) = at((index - 1) / 2);
    }
    at(index) = knowledge;
    return true;
  }

  CUSAN_OUT_OF_LINE Knowledge take() {
    if (order_ == Order::FirstIn) return near_[first_++];
    const Knowledge taken = near_[0];
    const Knowledge last = at(--end_);
    uint32_t index = 0;
#pragma unroll 1
    for (uint32_t child = 1; child < end_; index = child, child = (2 * child) + 1) {
      if (child + 1 < end_ && at(child + 1) > at(child)) ++child;
      if (at(child) <= last) break;
      at(index) = at(child);
    }
    at(index) = last;
    return taken;
  }

 private:
  static constexpr uint32_t kNear = 48;
  static constexpr uint32_t kFar = 4096;
  static constexpr uint32_t kPerNode = sizeof(Node) / sizeof(Knowledge);

  CUSAN_INLINE bool hasStretch() {
    Link& stretch = thread_.follower.stretch;
    if (stretch == 0) stretch = takeLink(thread_, kFar / kPerNode);
    return stretch != 0 && !isLogFull(thread_);
  }

  CUSAN_INLINE Knowledge& at(uint32_t index) {
    if (index < kNear) return near_[index];
    Node* node = nodeAt(thread_, thread_.follower.stretch + ((index - kNear) / kPerNode));
    return reinterpret_cast<Knowledge*>(node)[(index - kNear) % kPerNode];
  }

  Thread& thread_;
  Order order_ = Order::FirstIn;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
  std::array<Knowledge, kNear> near_;
};

}  // namespace cusan::device
