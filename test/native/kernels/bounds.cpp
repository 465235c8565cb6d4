// Holds the bounds of kernels' writes against runs of the same kernels on the CPU. Each line of standard input has a
// kernel's name, its inputs by name and, after a colon, the words of its steps. Prints each name and its verdict:
// "tight" if the bounds of all ordinary launches left memory clear on both sides, else "loose" or what is wrong.
#include <climits>
#include <iostream>
#include <random>
#include <sstream>

#include "../extents/kernel.h"
#include "cpu.h"

namespace cusan::device {
namespace {

constexpr int64_t kPointer = int64_t{1} << 46;
constexpr int64_t kNear = 1 << 16;
constexpr uint32_t kFirstSource = 1U << kSourceShift;

// NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
std::mt19937 generator(1);

int between(int low, int high) { return low + static_cast<int>(generator() % (high - low + 1)); }

/// Runs a launch, and returns the values of its inputs. An odd one has some at which sums overflow.
std::map<std::string, int64_t> run(Kernel kernel, bool odd) {
  std::array<int, 4> values{};
  std::array<int, 16> data{};
  for (int& value : values) value = between(odd ? -9 : 1, 40);
  if (odd && between(0, 1) == 0)
    values[between(0, 2)] = between(0, 1) == 0 ? INT_MAX - between(0, 9) : INT_MIN + between(0, 9);
  values[3] = between(1, 12);
  for (int& value : data) value = between(-50, 50);
  const auto upTo = [](int most) { return static_cast<unsigned>(between(1, most)); };
  gridDim = {upTo(4), upTo(2), upTo(2)};
  blockDim = {upTo(8), upTo(3), upTo(2)};
  writes = {};
  fuel = 5'000;
  const auto at = [](unsigned i, Dim3 size) { return Dim3{i % size.x, i / size.x % size.y, i / size.x / size.y}; };
  for (unsigned block = 0; (blockIdx = at(block, gridDim)).z < gridDim.z; ++block) {
    for (unsigned thread = 0; (threadIdx = at(thread, blockDim)).z < blockDim.z; ++thread) {
      kernel(reinterpret_cast<int*>(kPointer), data.data(), values[0], values[1], values[2], values[3]);
    }
  }
  return {{"0", kPointer},         {"2", values[0]},        {"3", values[1]},       {"4", values[2]},
          {"5", values[3]},        {"ntid.x", blockDim.x},  {"ntid.y", blockDim.y}, {"ntid.z", blockDim.z},
          {"nctaid.x", gridDim.x}, {"nctaid.y", gridDim.y}, {"nctaid.z", gridDim.z}};
}

std::string verdictOn(Kernel kernel, const std::vector<std::string>& names, const std::vector<Step>& steps) {
  const Thread thread{};
  bool isTight = true;
  for (uint32_t launch = 1; launch <= 60; ++launch) {
    const bool odd = launch % 2 == 1;
    auto values = run(kernel, odd);
    const auto isClear = [&](int64_t source, int64_t address) {
      values["1"] = source;
      std::vector<int64_t> inputs;
      inputs.reserve(names.size());
      for (const std::string& name : names) inputs.push_back(values.at(name));
      boundWrites(thread, launch, steps.data(), inputs.data(), 1);
      return isUnwritten(thread, launch, address, 1, kFirstSource);
    };
    isTight &=
        odd || (isClear(kPointer - (2 * kNear), kPointer - kNear) && isClear(kPointer + kNear, kPointer + (2 * kNear)));
    if (writes.empty()) continue;
    for (const int64_t byte : {kPointer + *writes.begin(), kPointer + *writes.rbegin() + 3}) {
      if (byte <= kNear || byte >= 2 * kPointer) continue;
      if (isClear(byte, byte) || isClear(byte - kNear, byte)) return "misses " + std::to_string(byte - kPointer);
    }
  }
  return isTight ? "tight" : "loose";
}

}  // namespace
}  // namespace cusan::device

int main() {
  using namespace cusan::device;
  const Machine machine(kSmallestShadow);
  for (std::string line, name; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::vector<std::string> inputs;
    std::vector<Step> steps;
    words >> name;
    for (std::string word; words >> word && word != ":";) inputs.push_back(word);
    for (std::array<int64_t, 2> step{}; words >> step[0] >> step[1];) steps.push_back(std::bit_cast<Step>(step));
    std::cout << name << ' ' << verdictOn(kernels.at(name), inputs, steps) << '\n';
  }
}
