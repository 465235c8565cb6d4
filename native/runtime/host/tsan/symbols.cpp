// Source lines, from the symbolizer that ThreadSanitizer started.
#include <sanitizer/common_interface_defs.h>

#include <mutex>

#include "runtime/common/lock.h"
#include "runtime/report/interned.h"
#include "runtime/report/symbolize.h"

namespace cusan::symbols {
namespace {

constexpr const char* kFormat = "%f\t%s\t%l\t%c\t%m\t%o";

constinit Interned<std::span<const Frame>, 1 << 15> known;

std::string_view takeField(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find('\t'));
  line.remove_prefix(std::min(line.size(), field.size() + 1));
  // addr2line has "??:?" for a place that it does not know.
  return field == "<null>" || field == "??" || field.ends_with(":?") ? std::string_view() : field;
}

Frame parseFrame(std::string_view line) {
  return {lastingText(takeField(line)),        lastingText(takeField(line)), toNumber<uint32_t>(takeField(line)),
          toNumber<uint32_t>(takeField(line)), lastingText(takeField(line)), toNumber<uint64_t>(takeField(line))};
}

std::span<const Frame> lookUp(uintptr_t pc) {
  // The answer is a string a frame and then an empty one. The last bytes stay zero to be that one.
  constexpr size_t kRoom = 256 << 10;
  static constinit SilentLock lock;
  static constinit std::array<char, kRoom + 2> answer{};
  const std::scoped_lock hold(lock);
  __sanitizer_symbolize_pc(reinterpret_cast<void*>(pc), kFormat, answer.data(), kRoom);
  Few<Frame, 48> frames;
  for (std::string_view line = answer.data(); !line.empty() && !frames.full(); line = line.end() + 1) {
    if (const Frame frame = parseFrame(line); !frame.module.empty()) frames.add() = frame;
  }
  return lastingCopy<Frame>(frames);
}

}  // namespace

void prepare(std::span<const uintptr_t>) {}

std::span<const Frame> at(uintptr_t pc) {
  const auto* frames = known.get(pc, [&] { return lookUp(pc); });
  return frames == nullptr ? std::span<const Frame>() : *frames;
}

}  // namespace cusan::symbols
