#include "runtime/patched/registers.h"

#include <algorithm>
#include <charconv>

namespace cusan::patched {
namespace {

constexpr uint32_t kMost = 255;
/// With so few, registers never keep a block from running.
constexpr uint32_t kFewest = 32;
constexpr uint32_t kStep = 8;

/// One attribute with its numbers, or nothing.
Text attributeIn(Text attributes, Text name) {
  const size_t start = std::min(attributes.find(name), attributes.size());
  return attributes.substr(start, attributes.find('.', start + 1) - start);
}

/// The product of an attribute's numbers, or 0.
uint32_t productOf(Text attributes, Text name) {
  const Text attribute = attributeIn(attributes, name);
  if (attribute.empty()) return 0;
  uint32_t product = 1;
  for (const Text item : ptx::itemsOf(attribute.substr(name.size()))) {
    uint32_t factor = 1;
    std::from_chars(item.begin(), item.end(), factor);
    product *= factor;
  }
  return product;
}

/// What its launch bounds allow, or 0. Each quarter of a multiprocessor has 512 registers for every lane.
uint32_t ceilingOf(Text attributes) {
  if (const uint32_t limit = productOf(attributes, ".maxnreg")) return limit;
  const uint32_t threads = std::max(productOf(attributes, ".maxntid"), productOf(attributes, ".reqntid"));
  const uint32_t warps = (threads + 31) / 32 * std::max(productOf(attributes, ".minnctapersm"), 1U);
  return warps == 0 ? 0 : 512 / ((warps + 3) / 4) / kStep * kStep;
}

}  // namespace

uint32_t registersFor(const Function& kernel, uint32_t before, bool waitsForBlocks) {
  const uint32_t ceiling = ceilingOf(kernel.heading.attributes);
  const uint32_t own = (before + kStep - 1) / kStep * kStep;
  // The sums of a `wgmma` cannot be kept in memory.
  const bool multiplies = std::ranges::any_of(kernel.lines, [](const Line& it) { return it.statement.is({"wgmma"}); });
  uint32_t wanted = std::max(own, ceiling != 0 ? ceiling : kForAnyBlock);
  if (multiplies && ceiling == 0 && own == 0) wanted = kMost;
  if (waitsForBlocks && !multiplies) wanted = own;
  return std::clamp(wanted, kFewest, kMost);
}

std::string withRegisters(Text attributes, uint32_t registers) {
  std::string text(attributes);
  for (const Text name : {".maxnreg", ".minnctapersm"}) {
    const Text attribute = attributeIn(text, name);
    text.erase(attribute.data() - text.data(), attribute.size());
  }
  return text + "\n.maxnreg " + std::to_string(registers) + "\n";
}

}  // namespace cusan::patched
