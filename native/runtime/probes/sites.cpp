#include "runtime/probes/sites.h"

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

SiteTable::SiteTable(std::string_view note) {
  std::vector<std::string_view> texts = {""};
  take(note, '\n');
  while (!note.empty()) {
    std::string_view line = take(note, '\n');
    const auto number = [&] { return takeNumber(line); };
    const auto text = [&] { return texts.at(number()); };
    const std::string_view letter = take(line, '\t');
    if (letter == "T") texts.push_back(line);
    if (letter == "F") frames_.push_back({{text(), text(), number(), number(), "", 0}, number()});
    if (letter == "S") sites_.push_back({number(), number(), text(), number(), ""});
    if (letter == "K") sites_.push_back({number(), 0, "", number(), shortName(std::string(line))});
  }
}

std::vector<Frame> SiteTable::framesOf(const Site& site) const {
  std::vector<Frame> frames;
  for (uint32_t number = site.frame; number != 0; number = frames_.at(number - 1).caller) {
    frames.push_back(frames_.at(number - 1).frame);
  }
  return frames;
}

}  // namespace cusan::probes
