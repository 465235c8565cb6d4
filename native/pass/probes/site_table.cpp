#include "pass/probes/site_table.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace cusan::probes {
namespace {

/// In a comment on a line, or on the line that names a function.
constexpr StringLiteral kMark = "cusan:intended-race";

std::string pathOf(const DIFile* file) {
  if (file == nullptr) return "";
  SmallString<256> path(sys::path::is_absolute(file->getFilename()) ? "" : file->getDirectory());
  sys::path::append(path, file->getFilename());
  sys::path::remove_dots(path);
  return std::string(path);
}

/// `sum(int*)::tile` gives `tile`.
std::string variableOf(const Access& access) {
  if (access.pointer == nullptr) return "";
  const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(access.pointer, 0));
  if (variable == nullptr) return "";
  const std::string name = demangle(variable->getName().split('.').first.split("_$_").first);
  const size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

/// An access that the optimizer made from two has no line. The nearest instruction with one stands in for it.
const DILocation* locationOf(const Instruction& at, const Access& access) {
  const auto hasLine = [](const Instruction* it) { return it->getDebugLoc() && it->getDebugLoc().getLine() != 0; };
  // `__stwt(p, __ldcg(p) + 1)` is one place, as `*p += 1` is.
  const auto* call = dyn_cast<CallInst>(&at);
  if (hasLine(&at) && call != nullptr && call->isInlineAsm()) return outsideBuiltins(at.getDebugLoc());
  if (hasLine(&at)) return at.getDebugLoc();
  for (const Value* operand : {access.written, access.pointer}) {
    const auto* choice = dyn_cast_or_null<PHINode>(operand);
    const auto* source = dyn_cast_or_null<Instruction>(choice != nullptr ? choice->getIncomingValue(0) : operand);
    if (source != nullptr && hasLine(source)) return source->getDebugLoc();
  }
  for (const Instruction* next = &at; next != nullptr; next = next->getNextNode()) {
    if (hasLine(next)) return next->getDebugLoc();
  }
  return at.getDebugLoc();
}

}  // namespace

std::vector<Omission> omissionsOf(ArrayRef<Event> events) {
  std::vector<Omission> omissions;
  for (const Event& event : events) {
    if (event.omitted.empty()) continue;
    const DILocation* location = event.at->getDebugLoc();
    while (isInToolkit(location) && location->getInlinedAt() != nullptr) location = location->getInlinedAt();
    omissions.push_back({location, event.omitted, !event.unprobed});
  }
  return omissions;
}

uint32_t SiteTable::intern(Numbers& numbers, const Twine& line) {
  const auto [entry, isNew] = numbers.try_emplace(line.str(), numbers.size() + 1);
  if (isNew) text_.append(entry->getKey()).append("\n");
  return entry->getValue();
}

uint32_t SiteTable::textNumber(StringRef text) {
  std::string line = text.str();
  std::ranges::replace(line, '\n', ' ');
  return line.empty() ? 0 : intern(texts_, "T\t" + line);
}

uint32_t SiteTable::frameNumber(const DILocation* location) {
  if (location == nullptr) return 0;
  const uint32_t caller = frameNumber(location->getInlinedAt());
  const uint32_t function = textNumber(location->getScope()->getSubprogram()->getName());
  const uint32_t file = textNumber(pathOf(location->getFile()));
  return intern(frames_, "F\t" + Twine(function) + "\t" + Twine(file) + "\t" + Twine(location->getLine()) + "\t" +
                             Twine(location->getColumn()) + "\t" + Twine(caller));
}

bool SiteTable::isMarked(const DIFile* file, unsigned line) {
  const auto [entry, isNew] = markedLines_.try_emplace(file);
  if (isNew) {
    const auto source = MemoryBuffer::getFile(pathOf(file));
    const StringRef text = source ? (*source)->getBuffer() : "";
    for (size_t at = text.find(kMark); at != StringRef::npos; at = text.find(kMark, at + 1)) {
      entry->second.push_back(text.take_front(at).count('\n') + 1);
    }
  }
  return is_contained(entry->second, line);
}

bool SiteTable::isIntended(const DILocation* location) {
  if (location == nullptr) return false;
  const DISubprogram* function = location->getScope()->getSubprogram();
  return isMarked(location->getFile(), location->getLine()) || isMarked(function->getFile(), function->getLine()) ||
         isIntended(location->getInlinedAt());
}

uint32_t SiteTable::addSite(const Instruction& at, const Access& access) {
  const DILocation* location = locationOf(at, access);
  const uint32_t frame = frameNumber(location);
  const uint32_t variable = textNumber(variableOf(access));
  const auto* size = dyn_cast<ConstantInt>(access.size);
  const unsigned marks = (isIntended(location) ? device::kIntended : 0) |
                         (isInToolkit(outsideBuiltins(location)) ? device::kInToolkit : 0);
  return intern(sites_, "S\t" + Twine(frame) + "\t" + Twine(size != nullptr ? size->getZExtValue() : 0) + "\t" +
                            Twine(variable) + "\t" + Twine(marks));
}

void SiteTable::addOmissions(uint32_t kernel, ArrayRef<Omission> omissions) {
  for (const Omission& omission : omissions) {
    const uint32_t frame = frameNumber(omission.location);
    const uint32_t text = textNumber(omission.instruction);
    intern(others_,
           "U\t" + Twine(kernel) + "\t" + Twine(frame) + "\t" + Twine(text) + (omission.onlyReads ? "\t1" : "\t0"));
  }
}

uint32_t SiteTable::addKernel(const Function& kernel, unsigned marks) {
  DISubprogram* source = kernel.getSubprogram();
  const uint32_t frame =
      source != nullptr ? frameNumber(DILocation::get(kernel.getContext(), source->getLine(), 0, source)) : 0;
  return intern(sites_, "K\t" + Twine(frame) + "\t" + Twine(marks) + "\t" + kernel.getName());
}

}  // namespace cusan::probes
