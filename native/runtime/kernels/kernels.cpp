#include "runtime/kernels/kernels.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "runtime/common/notes.h"

namespace cusan {
namespace {

/// The layouts of the toolkit's fatbinary_section.h and of the file that it points to.
struct FatBinaryHeader {
  static constexpr uint32_t kMagic = 0xBA55ED50;
  uint32_t magic;
  uint16_t version;
  uint16_t headerSize;
  uint64_t size;
};
struct Registration {
  uint32_t magic;
  uint32_t version;
  const FatBinaryHeader* header;
};

/// Reads the rest of an `argument` or `variable` line.
void addPointer(Kernel& kernel, std::string_view kind, std::istream& words) {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  std::string variable;
  Formula formula;
  (kind == "variable" ? words >> variable : words >> parameter >> offset) >> formula;
  // Each architecture has its own note, and most say the same.
  const bool known = std::ranges::any_of(kernel.pointers, [&](const KernelPointer& old) {
    return old.parameter == parameter && old.offset == offset && old.variable == variable &&
           old.extent.formula() == formula;
  });
  if (!known) kernel.pointers.push_back({parameter, offset, variable, Extent(std::move(formula))});
}

}  // namespace

std::string_view fatBinaryOf(const void* registration) {
  const FatBinaryHeader* header = static_cast<const Registration*>(registration)->header;
  if (header == nullptr || header->magic != FatBinaryHeader::kMagic) return {};
  return {reinterpret_cast<const char*>(header), header->headerSize + header->size};
}

std::string shortName(const std::string& mangled) {
  char* full = mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr;
  if (full == nullptr) return mangled;
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(full)) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  std::free(full);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  // An anonymous namespace leaves its colons behind.
  return name.starts_with("::") ? name.substr(2) : name;
}

std::vector<std::string_view> findNotes(std::string_view fatBinary, std::string_view topic) {
  const std::string heading = std::string(kNoteMagic).append(topic).append("\n");
  std::vector<std::string_view> bodies;
  for (size_t at = fatBinary.find(heading); at != std::string_view::npos; at = fatBinary.find(heading, at)) {
    at += heading.size();
    bodies.push_back(fatBinary.substr(at, fatBinary.find('\0', at) - at));
  }
  return bodies;
}

void Kernels::addModule(const void* module, const void* registration) {
  ByName& kernels = modules_[module] = {};
  for (const std::string_view note : findNotes(fatBinaryOf(registration), kArgumentsTopic)) {
    std::istringstream lines{std::string(note)};
    Kernel* kernel = nullptr;
    for (std::string word; lines >> word;) {
      if (word == "kernel" && lines >> word) {
        // Never freed: a report may name a kernel after its library is unloaded.
        if (!kernels.contains(word)) kernels[word] = new Kernel{shortName(word), module, {}};
        kernel = kernels[word];
      } else if (kernel != nullptr && word == "untraced") {
        kernel->untraced = true;
      } else if (kernel != nullptr) {
        addPointer(*kernel, word, lines);
      }
    }
  }
}

void Kernels::addFunction(const void* module, const void* hostStub, const char* mangledName) {
  const ByName& kernels = modules_[module];
  const auto it = kernels.find(mangledName);
  byStub_[hostStub] = it == kernels.end() ? nullptr : it->second;
}

const Kernel* Kernels::find(const void* hostStub) const {
  const auto it = byStub_.find(hostStub);
  return it == byStub_.end() ? nullptr : it->second;
}

}  // namespace cusan
