#include "runtime/probes/site_notes.h"

#include "runtime/kernels/formulas.h"

namespace cusan::probes {
namespace {

std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

uint32_t takeNumber(std::string_view& line) {
  const std::string_view digits = take(line, '\t');
  uint32_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

}  // namespace

std::vector<SiteNotes::Kernel> SiteNotes::add(std::string_view note) {
  std::vector<std::string_view> texts = {""};
  std::vector<const Inlined*> frames = {nullptr};
  std::vector<Kernel> kernels;
  const uint32_t base = count();
  take(note, '\n');
  while (!note.empty()) {
    std::string_view line = take(note, '\n');
    const auto number = [&] { return takeNumber(line); };
    const auto text = [&] { return texts.at(number()); };
    const auto frame = [&] { return frames.at(number()); };
    const std::string_view letter = take(line, '\t');
    if (letter == "T") texts.push_back(line);
    if (letter == "F") {
      frames_.push_back({{text(), text(), number(), number(), "", 0}, frame()});
      frames.push_back(&frames_.back());
    }
    if (letter == "S") entries_.push_back({frame(), number(), text(), number()});
    if (letter == "K") {
      entries_.push_back({frame(), 0, "", number(), line});
      kernels.push_back({count(), line});
    }
    if (letter == "U") omissions_.push_back({base + number(), frame(), text(), number() != 0});
  }
  return kernels;
}

std::string SiteNotes::listOmissions(uint32_t kernel, bool onlyReads) const {
  constexpr size_t kMostNamed = 2;
  std::string list;
  size_t found = 0;
  for (const Omission& omission : omissions_) {
    if (omission.kernel != kernel || omission.onlyReads != onlyReads) continue;
    if (++found > kMostNamed) continue;
    list.append(list.empty() ? "" : ", ").append(omission.instruction);
    if (omission.frame == nullptr) continue;
    const Frame& at = omission.frame->frame;
    list.append(Words() << " at " << at.file.substr(at.file.rfind('/') + 1) << ":" << at.line);
  }
  if (found > kMostNamed) list.append(Words() << " and " << found - kMostNamed << " more");
  return list;
}

std::optional<Site> SiteNotes::find(uint32_t number) const {
  if (number == 0 || number > count()) return std::nullopt;
  const Entry& entry = entries_[number - 1];
  Site site{.size = entry.size, .variable = entry.variable, .marks = entry.marks};
  for (const Inlined* at = entry.frame; at != nullptr; at = at->caller) site.frames.push_back(at->frame);
  if (entry.mangledName.empty()) return site;
  site.kernel = shortName(std::string(entry.mangledName));
  site.unfollowed = listOmissions(number, false);
  site.unseenReads = listOmissions(number, true);
  return site;
}

}  // namespace cusan::probes
