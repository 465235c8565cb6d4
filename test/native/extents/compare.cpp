// Holds the footprints of a note's kernels, read from standard input, against runs of the same kernels on the CPU.
// Prints a line for each kernel: its name, then "exact", "bounded" or what is wrong.
#include <climits>
#include <iostream>
#include <random>

#include "kernel.h"
#include "runtime/kernels/extents/extent.h"

namespace {

using namespace cusan;

constexpr int kLaunches = 150;
constexpr uintptr_t kPointer = uintptr_t{1} << 46;

// NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
std::mt19937 generator(1);

int between(int low, int high) { return low + static_cast<int>(generator() % (high - low + 1)); }

struct Trial {
  /// An odd trial has values at which sums overflow, and may get rough bounds.
  explicit Trial(bool odd) {
    for (int& value : values) value = between(odd ? -9 : 0, 40);
    if (odd && between(0, 1) == 0)
      values[between(0, 2)] = between(0, 1) == 0 ? INT_MAX - between(0, 9) : INT_MIN + between(0, 9);
    values[3] = between(1, 12);
    for (int& value : data) value = between(-50, 50);
    for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = between(1, std::array{4, 2, 2, 8, 3, 2}[i]);
  }

  void run(Kernel kernel) {
    reads = writes = {};
    fuel = 20'000;
    gridDim = {sizes[0], sizes[1], sizes[2]};
    blockDim = {sizes[3], sizes[4], sizes[5]};
    const auto at = [](unsigned i, Dim3 size) { return Dim3{i % size.x, i / size.x % size.y, i / size.x / size.y}; };
    for (unsigned block = 0; (blockIdx = at(block, gridDim)).z < gridDim.z; ++block) {
      for (unsigned thread = 0; (threadIdx = at(thread, blockDim)).z < blockDim.z; ++thread) {
        kernel(pointer, data.data(), values[0], values[1], values[2], values[3]);
      }
    }
  }

  /// Within an allocation of `begin` to `end` bytes around the pointer.
  Footprint predict(Extent& extent, int64_t begin, int64_t end) {
    const int* dataPointer = data.data();
    const std::array<void*, 6> arguments{&pointer, &dataPointer, values.data(), &values[1], &values[2], &values[3]};
    Footprint clamped;
    for (const Box& box : extent.footprintOf({sizes, arguments.data()})) addClamped(clamped, box, begin, end);
    return clamped;
  }

  int* pointer = reinterpret_cast<int*>(kPointer);
  std::array<int, 4> values{};
  std::array<int, 16> data{};
  std::array<uint32_t, 6> sizes{};
};

/// Regions are unsigned, so they are placed where no offset makes them wrap.
constexpr uintptr_t kOrigin = uintptr_t{1} << 60;

bool covers(const Footprint& footprint, long offset, uint32_t uses) {
  const Range element{kOrigin + offset, kOrigin + offset + sizeof(int)};
  return std::ranges::any_of(footprint, [&](const Box& box) {
    const auto row = box.at(kOrigin).rowFrom(element.begin);
    return (box.uses & uses) != 0 && row && element.within(*row) == element;
  });
}

std::string faultOf(const Footprint& footprint, int64_t begin, int64_t end) {
  for (const auto& [touched, uses] :
       {std::pair<std::set<long>*, uint32_t>{&reads, kReads | kWrites}, {&writes, kWrites}}) {
    for (const long offset : *touched) {
      if (begin <= offset && offset < end && !covers(footprint, offset, uses))
        return "misses " + std::to_string(offset);
    }
  }
  for (const Box& box : footprint) {
    if (box.first < begin || box.end() > end) return "leaves the allocation";
    if (!box.exact || fuel < 0) continue;
    const Region region = box.at(kOrigin);
    for (uintptr_t at = 0; const auto row = region.rowFrom(at); at += sizeof(int)) {
      at = std::max(at, row->begin);
      const auto offset = static_cast<long>(at - kOrigin);
      if (!(box.uses == kWrites ? writes : reads).contains(offset)) return "invents " + std::to_string(offset);
    }
  }
  return "";
}

std::string verdictOn(Kernel kernel, Extent extent) {
  bool exact = true;
  for (int launch = 0; launch < kLaunches; ++launch) {
    const bool odd = launch % 2 == 1;
    Trial trial(odd);
    trial.run(kernel);
    const int64_t begin = launch % 3 == 0 ? int64_t{4} * between(-20, 20) : -kFarthest;
    const int64_t end = launch % 3 == 0 ? begin + (int64_t{4} * between(1, 90)) : kFarthest;
    const Footprint footprint = trial.predict(extent, begin, end);
    if (std::string fault = faultOf(footprint, begin, end); !fault.empty()) {
      for (const uint32_t size : trial.sizes) fault += " size=" + std::to_string(size);
      for (const int value : trial.values) fault += " value=" + std::to_string(value);
      return fault;
    }
    exact &= odd || std::ranges::all_of(footprint, &Box::exact);
  }
  return exact ? "exact" : "bounded";
}

}  // namespace

int main() {
  std::map<std::string, Formula> formulas;
  for (std::string word, name; std::cin >> word;) {
    if (word == "kernel") std::cin >> name;
    int parameter = 0;
    Formula formula;
    if (word == "argument" && std::cin >> parameter >> word >> formula && parameter == 0) formulas[name] = formula;
  }
  for (const auto& [name, kernel] : kernels)
    std::cout << name << ' ' << verdictOn(kernel, Extent(formulas[name])) << '\n';
}
