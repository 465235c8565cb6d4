// Plays made-up kernels, whose bytes are known, against what a site learns and forecasts.
// Usage: sites_test PROPERTY. Prints the first seed that fails.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string_view>

#include "runtime/kernels/site.h"

using namespace cusan;

namespace {

constexpr uintptr_t kPool = uintptr_t{1} << 40;
constexpr uint64_t kTensorBytes = 512;
constexpr uint64_t kTensors = 32;
constexpr int kLaunches = 300;

struct Launched {
  std::vector<uint64_t> words;
  std::vector<Seen> bytes;
};

/// The strongest use of each byte.
using Uses = std::map<uintptr_t, Direction>;

void add(Uses& uses, const Region& region, Direction direction) {
  for (auto row = region.rowFrom(0); row; row = region.rowFrom(row->end)) {
    for (uintptr_t at = row->begin; at < row->end; ++at) uses[at] = std::max(uses[at], direction);
  }
}

class Trial {
 public:
  Trial(unsigned seed, bool withTensors) : random(seed) {
    allocations_.add({{kPool, kPool + (kTensors * kTensorBytes)}});
    for (uint64_t index = 0; withTensors && index < kTensors; ++index) {
      allocations_.add({.range = {tensor(index), tensor(index + 1)}, .tensorSince = 0});
    }
  }

  static uintptr_t tensor(uint64_t index) { return kPool + (index * kTensorBytes); }
  uint64_t below(uint64_t limit) { return random() % limit; }

  /// False if a launch was given other bytes than its own, or a bound that leaves some out.
  bool launch(const Launched& launched) {
    const Pointers pointers(launched.words, allocations_);
    const auto [forecast, due, dataMayDiffer] = site.forecast({}, pointers, allocations_);
    const bool watched = forecast == nullptr || due;
    looks += watched ? 1 : 0;
    const Pattern& pattern = watched ? site.learn({}, pointers, {launched.bytes}, allocations_, lessons_) : *forecast;
    Uses truth;
    Uses given;
    bool bounded = false;
    for (const Seen& seen : launched.bytes) add(truth, seen.range, seen.direction);
    for (const Touch& touch : pattern.over(pointers, allocations_, {}, {})) {
      add(given, touch.region, touch.direction);
      bounded = bounded || touch.operation.basis == Basis::Bounded;
    }
    return bounded ? !watched && std::ranges::includes(given, truth) : given == truth;
  }

  std::mt19937_64 random;
  Site site;
  int looks = 0;

 private:
  Allocations allocations_;
  Lessons lessons_;
};

using Kernel = std::function<Launched(Trial&, uint64_t step)>;

bool holds(const Kernel& kernel, bool withTensors, int fewestLooks, int mostLooks, bool contended = false) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Trial trial(seed, withTensors);
    trial.site.lookout.contended = contended;
    bool right = true;
    for (int step = 0; step < kLaunches && right; ++step) right = trial.launch(kernel(trial, step));
    if (right && trial.looks >= fewestLooks && trial.looks <= mostLooks) continue;
    std::printf("seed %u: %s after %d looks\n", seed, right ? "right" : "wrong", trial.looks);
    return false;
  }
  return true;
}

Seen reads(uintptr_t start, uint64_t size) { return {{start, start + size}, Direction::Read}; }
Seen writes(uintptr_t start, uint64_t size) { return {{start, start + size}, Direction::Write}; }

/// Its arguments also hold a seed, and padding that is a stale copy of its output's pointer at first.
Launched elementwise(Trial& trial, uint64_t step) {
  const uintptr_t in = Trial::tensor(trial.below(16));
  const uintptr_t out = Trial::tensor(16 + trial.below(8));
  const uint64_t stale = step < 3 ? out : Trial::tensor(24 + trial.below(8));
  return {{stale, trial.random(), out, in, 100}, {reads(in, 400), writes(out, 400)}};
}

Launched byOffset(Trial& trial, uint64_t) {
  const uint64_t offset = 64 * trial.below(6);
  return {{Trial::tensor(0), offset, trial.random()}, {writes(Trial::tensor(0) + offset, 64)}};
}

Launched byEnds(Trial& trial, uint64_t) {
  const uintptr_t begin = Trial::tensor(trial.below(kTensors));
  const uint64_t size = 100 * (1 + trial.below(4));
  return {{begin, begin + size}, {writes(begin, size)}};
}

Launched inRing(Trial&, uint64_t step) {
  return {{Trial::tensor(0), step}, {writes(Trial::tensor(0) + (64 * (step % 4)), 64)}};
}

Launched gather(Trial& trial, uint64_t) {
  Launched launched{{Trial::tensor(0), Trial::tensor(1)}, {writes(Trial::tensor(1), 64)}};
  for (int row = 0; row < 8; ++row) launched.bytes.push_back(reads(Trial::tensor(0) + (8 * trial.below(64)), 8));
  return launched;
}

/// The table leads to the same tensor for a long time.
Launched throughTable(Trial&, uint64_t step) {
  return {{Trial::tensor(0)}, {reads(Trial::tensor(0), 8), writes(Trial::tensor(step < 200 ? 1 : 2), 64)}};
}

/// The same, with the table and what it leads to in one arena.
Launched throughArena(Trial&, uint64_t step) {
  return {{Trial::tensor(1)}, {reads(Trial::tensor(1), 8), writes(Trial::tensor(step < 200 ? 4 : 5), 64)}};
}

bool scatteredRegionsMeetWhereTheirBytesDo() {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const auto make = [&](std::set<uintptr_t>& bytes) {
      std::vector<Range> rows;
      for (uintptr_t at = random() % 16; rows.size() < 1 + (seed % 9); at = rows.back().end + 1 + (random() % 24)) {
        rows.push_back({at, at + 1 + (random() % 4)});
        for (uintptr_t byte = at; byte < rows.back().end; ++byte) bytes.insert(kPool + byte);
      }
      return Region::of(rows).shifted(kPool);
    };
    std::set<uintptr_t> first;
    std::set<uintptr_t> second;
    const Region one = make(first);
    const auto overlap = one.overlap(make(second));
    const auto shared = std::ranges::find_if(first, [&](uintptr_t byte) { return second.contains(byte); });
    if (one.size() == first.size() && (overlap ? overlap->begin : 0) == (shared != first.end() ? *shared : 0)) continue;
    std::printf("seed %u\n", seed);
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, std::function<bool()>> properties = {
      {"elementwise", [] { return holds(elementwise, true, 2, 10); }},
      {"offsets", [] { return holds(byOffset, true, 6, 30) && holds(byOffset, false, 6, 30); }},
      {"ends", [] { return holds(byEnds, true, 4, 10) && holds(byEnds, false, 4, 10); }},
      {"ring", [] { return holds(inRing, true, 4, 20) && holds(inRing, true, kLaunches, kLaunches, true); }},
      {"gather", [] { return holds(gather, true, 2, 6) && holds(gather, true, kLaunches, kLaunches, true); }},
      {"pool", [] { return holds(gather, false, kLaunches, kLaunches); }},
      {"table", [] { return holds(throughTable, true, kLaunches, kLaunches); }},
      {"arena", [] { return holds(throughArena, false, kLaunches, kLaunches); }},
      {"scattered", scatteredRegionsMeetWhereTheirBytesDo},
  };
  return argc == 2 && properties.contains(argv[1]) && properties.at(argv[1])() ? 0 : 1;
}
