#include "runtime/report/symbolize.h"

#include <sanitizer/common_interface_defs.h>

namespace cusan {
namespace {

constexpr const char* kFormat = "%f\t%s\t%l\t%c\t%m\t%o";

std::string_view takeField(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find('\t'));
  line.remove_prefix(std::min(line.size(), field.size() + 1));
  return field == "<null>" || field == "??" ? std::string_view() : field;
}

template <typename T>
T toNumber(std::string_view digits) {
  const bool hex = digits.starts_with("0x");
  T number = 0;
  std::from_chars(digits.begin() + (hex ? 2 : 0), digits.end(), number, hex ? 16 : 10);
  return number;
}

Frame parseFrame(std::string_view line) {
  return {takeField(line),
          takeField(line),
          toNumber<uint32_t>(takeField(line)),
          toNumber<uint32_t>(takeField(line)),
          takeField(line),
          toNumber<uint64_t>(takeField(line))};
}

}  // namespace

std::span<const Frame> Symbolizer::framesOf(const ReportStack& stack) {
  frameCount_ = textSize_ = 0;
  for (const Frame& frame : stack.frames) add(frame);
  for (const uintptr_t pc : stack.pcs) addFramesAt(pc);
  return {frames_.data(), frameCount_};
}

void Symbolizer::add(const Frame& frame) {
  // The compiler's launch stub has the line of the kernel's definition, and would hide the line of the launch.
  if (frame.function.find("__device_stub__") != std::string_view::npos) return;
  if (frameCount_ < frames_.size()) frames_[frameCount_++] = frame;
}

void Symbolizer::addFramesAt(uintptr_t pc) {
  // The answer is a string a frame and then an empty one. The last byte of the buffer stays zero to be that one.
  if (textSize_ + 2 >= text_.size()) return;
  __sanitizer_symbolize_pc(reinterpret_cast<void*>(pc), kFormat, &text_[textSize_], text_.size() - textSize_ - 1);
  while (text_[textSize_] != '\0') {
    const std::string_view line = &text_[textSize_];
    textSize_ += line.size() + 1;
    const Frame frame = parseFrame(line);
    // An address in no module came from a function without a frame pointer.
    if (!frame.module.empty()) add(frame);
  }
}

}  // namespace cusan
