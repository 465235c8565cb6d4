#include "runtime/kernels/formulas.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "runtime/common/notes.h"
#include "runtime/device/abi.h"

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
void addPointer(Formulas& kernel, std::string_view kind, std::istream& words) {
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

/// Reads the rest of a `constant` or `unwatched` line.
void addUse(Formulas& kernel, std::string_view kind, std::istream& words) {
  UnwatchedUse use;
  kind == "constant" ? words >> use.variable : words >> use;
  UnwatchedUses uses = kernel.unwatched != nullptr ? kernel.unwatched->uses() : UnwatchedUses();
  if (std::ranges::find(uses, use) == uses.end()) uses.push_back(use);
  kernel.unwatched = std::make_shared<KernelUses>();
  kernel.unwatched->set(std::move(uses));
}

}  // namespace

std::string_view fatBinaryOf(const void* registration) {
  const FatBinaryHeader* header = static_cast<const Registration*>(registration)->header;
  if (header == nullptr || header->magic != FatBinaryHeader::kMagic) return {};
  return {reinterpret_cast<const char*>(header), header->headerSize + header->size};
}

namespace {

/// The demangler refuses a very long name, as CUTLASS's are. It begins with its parts, each after its length.
std::string leadingName(const std::string& mangled) {
  std::string name;
  const char* at = mangled.c_str() + (mangled.starts_with("_ZN") ? 3 : 2);
  while (*at >= '1' && *at <= '9') {
    char* part = nullptr;
    const size_t length = std::strtoul(at, &part, 10);
    if (length > std::strlen(part)) return mangled;
    if (!std::string_view(part).starts_with("_GLOBAL__N")) name.append(name.empty() ? "" : "::").append(part, length);
    at = part + length;
  }
  return name.empty() ? mangled : name;
}

}  // namespace

std::string shortName(const std::string& mangled) {
  if (!mangled.starts_with("_Z")) return mangled;
  char* full = abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr);
  if (full == nullptr) return leadingName(mangled);
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(full)) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  std::free(full);
  constexpr std::string_view kConst = " const";
  for (size_t at = 0; (at = name.find(kConst)) != std::string::npos;) name.erase(at, kConst.size());
  // A template's name begins with the type of its result, and an anonymous namespace leaves its colons behind.
  name.erase(0, name.rfind(' ') + 1);
  for (size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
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

void Notes::add(const void* registration) {
  ByName& kernels = byImage_[registration] = {};
  const bool probed = !findNotes(fatBinaryOf(registration), device::kSitesTopic).empty();
  for (const std::string_view note : findNotes(fatBinaryOf(registration), kArgumentsTopic)) {
    std::istringstream lines{std::string(note)};
    Formulas* kernel = nullptr;
    for (std::string word; lines >> word;) {
      if (word == "kernel" && lines >> word) {
        // Never freed: a graph may hold the kernel after its library is unloaded.
        if (!kernels.contains(word)) kernels[word] = new Formulas{{}, false, probed};
        kernel = kernels[word];
      } else if (kernel != nullptr && word == "untraced") {
        kernel->untraced = true;
      } else if (kernel != nullptr && word == "calls") {
        kernel->callsOut = true;
      } else if (kernel != nullptr && (word == "constant" || word == "unwatched")) {
        addUse(*kernel, word, lines);
      } else if (kernel != nullptr) {
        addPointer(*kernel, word, lines);
      }
    }
  }
}

const Formulas* Notes::find(const void* image, std::string_view mangledName) const {
  const Formulas* found = nullptr;
  for (const auto& [registration, kernels] : byImage_) {
    if (image != nullptr && image != registration) continue;
    const auto it = kernels.find(mangledName);
    if (it == kernels.end()) continue;
    if (found != nullptr) return nullptr;
    found = it->second;
  }
  return found;
}

bool Notes::any() const {
  return std::ranges::any_of(byImage_, [](const auto& entry) { return !entry.second.empty(); });
}

}  // namespace cusan
