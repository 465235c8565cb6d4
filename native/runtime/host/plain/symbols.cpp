// Source lines from llvm-symbolizer or addr2line, and exported names where those are missing or not worth asking.
#include "runtime/host/plain/tool.h"
#include "runtime/report/interned.h"
#include "runtime/report/modules.h"
#include "runtime/report/symbolize.h"

namespace cusan::symbols {
namespace {

constinit Interned<std::span<const Frame>, 1 << 15> known;

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// `place` is "file:line:column" from LLVM, and "file:line" or "file:line (discriminator 2)" from binutils.
Frame parseFrame(std::string_view function, std::string_view place) {
  place = place.substr(0, place.find(" (discriminator "));
  Frame frame;
  for (int numbers = 0; numbers < 2; ++numbers) {
    const size_t colon = place.rfind(':');
    if (colon == std::string_view::npos || place.find_first_not_of("0123456789?", colon + 1) != place.npos) break;
    frame.column = frame.line;
    frame.line = toNumber<uint32_t>(place.substr(colon + 1));
    place = place.substr(0, colon);
  }
  if (function != "??") frame.function = lastingText(function);
  // With no line, the name is only that of an object file.
  if (frame.line != 0) frame.file = lastingText(place);
  return frame;
}

/// Each answer is its address, and then two lines for each frame.
void keepAnswers(std::string_view text, void* context) {
  const Module& module = *static_cast<Module*>(context);
  while (!text.empty()) {
    const std::string_view address = takeLine(text);
    if (!address.starts_with("0x")) continue;
    const auto offset = toNumber<uint64_t>(address);
    Few<Frame, 48> frames;
    while (!text.empty() && !text.starts_with("0x") && !text.starts_with('\n')) {
      const std::string_view function = takeLine(text);
      Frame frame = parseFrame(function, takeLine(text));
      frame.module = module.path;
      frame.pc = offset;
      if (!frames.full()) frames.add() = frame;
    }
    if (frames.size() > 0) known.get(module.base + offset + 1, [&] { return lastingCopy<Frame>(frames); });
  }
}

void askTools(Module module, std::span<const uintptr_t> pcs) {
  Few<Text<20>, Stack::kDepth> offsets;
  Few<const char*, Stack::kDepth + 8> arguments;
  const char*& tool = arguments.add();
  for (const char* argument : {"-a", "-f", "-i", "-C", "-e", module.path.begin()}) arguments.add() = argument;
  for (const uintptr_t pc : pcs) {
    if (known.find(pc) != nullptr || offsets.full() || moduleOf(pc - 1).path != module.path) continue;
    arguments.add() = std::string_view(offsets.add() << Hex{pc - 1 - module.base}).begin();
  }
  for (const char* name : {"llvm-symbolizer", "addr2line"}) {
    tool = name;
    if (runTool(arguments.begin(), keepAnswers, &module)) return;
  }
}

std::span<const Frame> askExports(Module module, uintptr_t pc) {
  if (module.path.empty()) return {};
  const Frame frame{exportedNameAt(module, pc - 1), {}, 0, 0, module.path, pc - 1 - module.base};
  return lastingCopy<Frame>({&frame, 1});
}

}  // namespace

void prepare(std::span<const uintptr_t> pcs) {
  for (const uintptr_t pc : pcs) {
    if (known.find(pc) != nullptr) continue;
    const Module module = moduleOf(pc - 1);
    if (!module.path.empty() && !isLibraryModule(module.path)) askTools(module, pcs);
    known.get(pc, [&] { return askExports(module, pc); });
  }
}

std::span<const Frame> at(uintptr_t pc) {
  const auto* frames = known.find(pc);
  return frames == nullptr ? std::span<const Frame>() : *frames;
}

}  // namespace cusan::symbols
