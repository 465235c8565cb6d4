#include "runtime/patched/sites.h"

#include <cxxabi.h>

#include <algorithm>
#include <mutex>
#include <sstream>

#include "runtime/common/files.h"
#include "runtime/device/abi.h"
#include "runtime/kernels/formulas.h"

namespace cusan::patched {
namespace {

constexpr std::string_view kMark = "cusan:intended-race";

/// `int ns::sum<int>(int*)::tile` gives `tile`.
std::string ownNameOf(const std::string& mangled) {
  const std::string name = shortName(mangled.substr(0, mangled.find("_$_")));
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

uint32_t SiteTable::add(Entry entry) {
  const auto next = static_cast<uint32_t>(entries_.size() + 1);
  // Without lines, only its number tells one access from another.
  if (!entry.isKernel && entry.location != nullptr) {
    const auto [known, isNew] =
        numbers_.try_emplace({entry.location, entry.function, entry.variable, entry.size}, next);
    if (!isNew) return known->second;
  }
  entries_.push_back(std::move(entry));
  return next;
}

bool SiteTable::isMarked(const Frame& frame) {
  const auto [file, isNew] = marks_.try_emplace(std::string(frame.file));
  if (isNew) {
    std::istringstream source(readFile(file->first));
    uint32_t number = 1;
    for (std::string line; std::getline(source, line); ++number) {
      if (const size_t at = line.find(kMark); at != std::string::npos) file->second[number] = line.substr(0, at);
    }
  }
  return std::ranges::any_of(file->second, [&](const auto& mark) {
    const auto& [line, code] = mark;
    const size_t at = code.find(" " + std::string(frame.function) + "(");
    const bool heads = code.starts_with("def ") || code.find("__device__") < at || code.find("__global__") < at;
    return line == frame.line || (line < frame.line && at != std::string::npos && heads);
  });
}

std::optional<probes::Site> SiteTable::find(uint32_t number) {
  if (number == 0 || number > entries_.size()) return std::nullopt;
  const std::scoped_lock hold(lock_);
  const Entry& entry = entries_[number - 1];
  probes::Site site{.size = entry.size, .unfollowed = entry.unfollowed, .unseenReads = entry.unseenReads};
  if (entry.isKernel) site.kernel = shortName(entry.function);
  if (!entry.variable.empty()) site.variable = *locations.intern(ownNameOf(entry.variable));
  for (const Location* at = entry.location; at != nullptr; at = at->caller) {
    Frame& frame = site.frames.emplace_back();
    frame.function = *locations.intern(ownNameOf(at->function != nullptr ? *at->function : entry.function));
    frame.file = *locations.intern(std::filesystem::path(*at->file).lexically_normal());
    frame.line = at->line;
    frame.column = at->column;
    if (isMarked(frame)) site.marks |= device::kIntended;
  }
  if (entry.location != nullptr ? isInToolkit(entry.location) : isNamedInCccl(entry.function))
    site.marks |= device::kInToolkit;
  return site;
}

const Frame* SiteTable::lineOf(uint64_t number) {
  const Location* at = number - 1 < entries_.size() ? entries_[number - 1].location : nullptr;
  if (at == nullptr || at->line == 0) return nullptr;
  const std::scoped_lock hold(lock_);
  return &lines_.try_emplace(at, Frame{.function = {}, .file = *at->file, .line = at->line, .module = {}})
              .first->second;
}

}  // namespace cusan::patched
