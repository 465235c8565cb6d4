// Holds the happens-before model against the slowest possible one: a graph of all work, searched byte by byte.
// Usage: model_test PROPERTY. Prints the first seed that fails.
#include <bitset>
#include <cstdio>
#include <map>
#include <random>
#include <string_view>

#include "runtime/engine/access_map.h"
#include "runtime/engine/order.h"

using namespace cusan;

namespace {

constexpr size_t kSteps = 120;
constexpr uintptr_t kBytes = 256;
using Bytes = std::bitset<kBytes>;
using WorkSet = std::bitset<kSteps>;

/// A region, and its bytes as three plain loops find them.
struct Shape {
  Region region;
  Bytes bytes;

  static Shape random(std::mt19937& random) {
    const auto upTo = [&](uint64_t most) { return 1 + (random() % most); };
    const uint64_t begin = upTo(24) - 1;
    const bool dense = upTo(2) == 1;
    const uint64_t width = upTo(dense ? 24 : 4);
    const uint64_t rows = dense ? 1 : upTo(4);
    const uint64_t pitch = width + upTo(6) - 1;
    const uint64_t planes = dense ? 1 : upTo(3);
    const uint64_t planePitch = (pitch * (rows - 1)) + width + upTo(12) - 1;
    Shape shape{Region({begin, begin + width}).repeated(rows, pitch).repeated(planes, planePitch), {}};
    for (uint64_t plane = 0; plane < planes; ++plane) {
      for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t x = 0; x < width; ++x) shape.bytes.set(begin + (plane * planePitch) + (row * pitch) + x);
      }
    }
    return shape;
  }
};

Bytes bytesOf(Range range) { return ~Bytes() >> (kBytes - range.size()) << range.begin; }

/// One random program, run on the model and on the graph at once.
class Trial {
 public:
  explicit Trial(unsigned seed) : random_(seed) {
    for (const int device : {0, 1}) open(device, LaneKind::Legacy);
  }

  bool agrees() {
    for (step_ = 0; step_ < kSteps; ++step_) {
      if (!takeStep()) return false;
    }
    return true;
  }

 private:
  struct Queue {
    Lane lane;
    int device;
    LaneKind kind;
    bool open;
    WorkSet work;
  };
  struct Event {
    VectorClock clock;
    WorkSet work;
  };
  struct Touch {
    Bytes bytes;
    Direction direction;
    bool dense;
  };

  size_t below(size_t bound) { return random_() % bound; }
  void open(int device, LaneKind kind) { queues_.push_back({order_.open(device, kind), device, kind, true, {}}); }

  void addToGraph(Queue& queue) {
    queue.work |= finished_ | floors_[queue.device];
    for (const Queue& other : queues_) {
      const bool exempt = queue.kind == LaneKind::NonBlocking || other.kind == LaneKind::NonBlocking;
      if (other.device == queue.device && !exempt && queue.kind != other.kind) queue.work |= other.work;
    }
    queue.work.set(step_);
  }

  bool takeStep() {
    Queue& queue = queues_[below(queues_.size())];
    Event& event = events_[below(3)];
    const size_t choice = below(13);
    if (choice == 0 || !queue.open) {
      open(static_cast<int>(below(2)), below(2) == 0 ? LaneKind::Blocking : LaneKind::NonBlocking);
    } else if (choice == 1 && queue.kind != LaneKind::Legacy) {
      order_.close(queue.lane);
      queue.open = false;
    } else if (choice == 2 || choice == 3) {
      order_.enqueue(queue.lane);
      addToGraph(queue);
      event = {order_.clockOf(queue.lane), queue.work};
    } else if (choice == 4) {
      order_.laneWaits(queue.lane, event.clock);
      queue.work |= event.work;
      addToGraph(queue);
    } else if (choice == 5) {
      order_.hostWaits(event.clock);
      finished_ |= event.work;
    } else if (choice == 6) {
      order_.hostWaits(order_.queuedOn(queue.device));
      for (const Queue& other : queues_) finished_ |= other.device == queue.device ? other.work : WorkSet();
      finished_ |= floors_[queue.device];
    } else if (choice == 7 && below(4) == 0) {
      order_.deviceWaits(queue.device, event.clock);
      floors_[queue.device] |= event.work;
    } else {
      return access(queue);
    }
    return true;
  }

  /// The model must find a race if there is one, and blame only work that does race there. Between dense ranges, it
  /// must find every racy byte.
  bool access(Queue& queue) {
    const Shape shape = Shape::random(random_);
    const Touch touch{shape.bytes, static_cast<Direction>(below(3)), shape.region.dense()};
    addToGraph(queue);
    const auto racyBytes = [&](size_t step) {
      const Touch& old = touches_.at(step);
      const bool harmless = old.direction == touch.direction && old.direction != Direction::Write;
      return queue.work[step] || harmless ? Bytes() : old.bytes & touch.bytes;
    };
    const Access access{order_.enqueue(queue.lane), touch.direction, static_cast<uint32_t>(step_)};
    Bytes found;
    for (const auto& [earlier, overlap] :
         map_.record(shape.region, access, order_.clockOf(queue.lane), order_.finished())) {
      if ((bytesOf(overlap) & ~racyBytes(earlier.operation)).any()) return false;
      found |= bytesOf(overlap);
    }
    for (const auto& [step, old] : touches_) {
      const bool missed =
          touch.dense && old.dense ? (racyBytes(step) & ~found).any() : racyBytes(step).any() && found.none();
      if (missed) return false;
    }
    touches_[step_] = touch;
    return true;
  }

  std::mt19937 random_;
  size_t step_ = 0;
  Order order_;
  AccessMap map_;
  std::vector<Queue> queues_;
  std::map<size_t, Event> events_;
  std::map<size_t, Touch> touches_;
  std::map<int, WorkSet> floors_;
  WorkSet finished_;
};

bool agreesWithTheGraph() {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    if (Trial(seed).agrees()) continue;
    std::printf("seed %u fails\n", seed);
    return false;
  }
  return true;
}

bool regionsMeetWhereTheirBytesDo() {
  for (unsigned seed = 0; seed < 10000; ++seed) {
    std::mt19937 random(seed);
    const Shape one = Shape::random(random);
    const Shape other = Shape::random(random);
    const Bytes shared = one.bytes & other.bytes;
    Bytes rows;
    for (auto row = one.region.rowFrom(0); row; row = one.region.rowFrom(row->end)) rows |= bytesOf(*row);
    const Range overlap = one.region.overlap(other.region).value_or(Range{0, kBytes});
    const bool first =
        shared.none() ? overlap.size() == kBytes : (shared & bytesOf({0, overlap.end})) == bytesOf(overlap);
    if (first && rows == one.bytes && one.region.size() == rows.count()) continue;
    std::printf("seed %u fails\n", seed);
    return false;
  }
  return true;
}

/// Past its limits the map must say that it dropped accesses, and still hold the latest.
bool dropsTheOldest() {
  Order order;
  AccessMap map;
  const auto write = [&](Lane lane, const Region& region) {
    return map.record(region, {order.enqueue(lane), Direction::Write, 0}, order.clockOf(lane), order.finished()).size();
  };
  const Lane lane = order.open(0, LaneKind::NonBlocking);
  constexpr uintptr_t kWrites = 2 * AccessMap::kMostIntervals;
  for (uintptr_t at = 0; at < kWrites; ++at) write(lane, Range{at, at + 1});
  const Lane other = order.open(0, LaneKind::NonBlocking);
  return map.intervalCount() <= AccessMap::kMostIntervals * 3 / 2 &&
         map.takeDropped() + map.intervalCount() == kWrites && write(other, Range{kWrites - 1, kWrites}) == 1 &&
         write(other, Range{0, 1}) == 0;
}

bool looksOnlySoFar() {
  Order order;
  AccessMap map;
  const Lane lane = order.open(0, LaneKind::NonBlocking);
  for (uintptr_t at = 0; at < 1000; at += 10) {
    map.record(Range{at, at + 5}, {order.enqueue(lane), Direction::Write, 0}, order.clockOf(lane), order.finished());
  }
  return map.around({505, 510}, {0, 2000}, 3) == Range{480, 535} && map.around({5, 10}, {0, 2000}, 3) == Range{0, 35} &&
         map.around({505, 510}, {498, 518}, 3) == Range{498, 518};
}

/// A thread follows the waits that ended before its call began, and its own.
bool threadsKeepTheirClocks() {
  Order order;
  const std::array lanes{order.open(0, LaneKind::NonBlocking), order.open(0, LaneKind::NonBlocking)};
  const std::array moments{order.enqueue(lanes[0]), order.enqueue(lanes[1])};
  const auto follows = [&](HostClocks::Caller& caller, Moment moment) {
    order.hosts().serve(&caller);
    return order.aheadIn(order.open(0, LaneKind::NonBlocking)).covers(moment);
  };
  std::array<HostClocks::Caller, 2> waiters;
  for (const size_t thread : {0, 1}) {
    order.hosts().serve(&waiters[thread]);
    order.hostWaits(order.clockOf(lanes[thread]));
  }
  HostClocks::Caller later;
  return follows(waiters[0], moments[0]) && !follows(waiters[0], moments[1]) && follows(waiters[1], moments[1]) &&
         !follows(waiters[1], moments[0]) && follows(later, moments[0]) && follows(later, moments[1]);
}

bool staysBounded() {
  constexpr uintptr_t kTerabyte = uintptr_t{1} << 40;
  Order order;
  AccessMap map;
  for (uintptr_t round = 0; round < 20000; ++round) {
    const Lane lane = order.open(0, LaneKind::Blocking);
    for (const Range range : {Range{round, round + 1}, Range{0, kTerabyte}}) {
      map.record(range, {order.enqueue(lane), Direction::Read, 0}, order.clockOf(lane), order.finished());
    }
    order.hostWaits(order.clockOf(lane));
    order.close(lane);
    if (lane != 0 || map.intervalCount() != 1) return false;
  }
  map.forget({0, kTerabyte});
  return map.intervalCount() == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, bool (*)()> properties = {
      {"agrees", agreesWithTheGraph}, {"bounded", staysBounded},           {"regions", regionsMeetWhereTheirBytesDo},
      {"around", looksOnlySoFar},     {"threads", threadsKeepTheirClocks}, {"drops", dropsTheOldest}};
  return argc == 2 && properties.contains(argv[1]) && properties.at(argv[1])() ? 0 : 1;
}
