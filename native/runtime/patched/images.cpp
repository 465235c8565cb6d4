#include "runtime/patched/images.h"

#include <charconv>

#include "runtime/common/notes.h"
#include "runtime/observer/cubin.h"
#include "runtime/observer/lines.h"
#include "runtime/patched/fat_binary.h"

namespace cusan::patched {
namespace {

using observer::Elf;
using observer::Lines;

constexpr std::string_view kPtxSection = ".nv_debug_ptx_txt";

void readRegisters(std::string_view cubin, Contents& contents) {
  constexpr uint8_t kRegisterCount = 0x2f;
  const Elf elf(cubin);
  const Elf64_Shdr symbols = elf.section(elf.indexOf(".symtab"));
  for (const auto [function, count] : observer::attributesIn(elf.contents(".nv.info"), kRegisterCount))
    contents.registers[elf.symbol(symbols, function)] = count;
}

/// One for each row of a function.
std::vector<const Location*> locationsOf(const Lines& lines, const std::vector<Lines::Row>& rows, Locations& all) {
  std::vector<const Location*> found;
  found.reserve(rows.size());
  for (const Lines::Row& row : rows) {
    const bool isInlined = row.caller != 0 && row.caller <= found.size();
    found.push_back(
        all.add({all.intern(lines.fileOf(row)), row.line, row.column, isInlined ? all.intern(row.function) : nullptr,
                 isInlined ? found[row.caller - 1] : nullptr}));
  }
  return found;
}

/// One table gives each instruction's line in the source, and another its line in the PTX.
std::vector<Unit> unitsIn(std::string_view cubin, Locations& all) {
  const Elf elf(cubin);
  std::map<std::string, Unit> units;
  for (size_t index = 1; index < elf.sections(); ++index) {
    if (!elf.nameOf(index).starts_with(kPtxSection)) continue;
    std::string& text = units[elf.nameOf(index)].ptx = elf.contents(elf.section(index));
    std::ranges::replace(text, '\0', '\n');
  }
  if (units.empty()) return {};
  const Lines inSource(cubin);
  const Lines inPtx(cubin, ".nv_debug_line_sass");
  for (const auto& [function, rows] : inSource.rows()) {
    const auto statements = inPtx.rows().find(function);
    if (statements == inPtx.rows().end()) continue;
    const auto locations = locationsOf(inSource, rows, all);
    for (const Lines::Row& statement : statements->second) {
      // Only a linked cubin names them.
      const auto unit = units.size() == 1 ? units.begin() : units.find(inPtx.fileOf(statement));
      const Lines::Row* source = inSource.rowAt(function, statement.offset);
      if (unit == units.end() || source == nullptr) continue;
      unit->second.locations.try_emplace(statement.line, locations[source - rows.data()]);
    }
  }
  std::vector<Unit> found;
  found.reserve(units.size());
  for (auto& [name, unit] : units) found.push_back(std::move(unit));
  return found;
}

/// The newest that the device can run, or nothing.
std::string ptxIn(const FatBinary& fatBinary, uint32_t architecture, Contents& contents) {
  std::string best;
  for (const FatBinary::Entry& entry : fatBinary.entries()) {
    if (!entry.isPtx || entry.architecture > architecture || entry.architecture < Target::of(best).number) continue;
    std::string ptx = entry.unpack(contents.lack);
    ptx.resize(std::min(ptx.find('\0'), ptx.size()));
    if (Target::of(ptx).runsOn(architecture) && Target::of(ptx) > Target::of(best)) best = std::move(ptx);
  }
  return best;
}

void readFatBinary(const FatBinary& fatBinary, uint32_t architecture, Locations& locations, Contents& contents) {
  const auto chosen = fatBinary.cubinFor(architecture);
  const std::string cubin = chosen ? chosen->unpack(contents.lack) : "";
  readRegisters(cubin, contents);
  for (const FatBinary& part : fatBinary.parts()) {
    std::string ptx = ptxIn(part, architecture, contents);
    if (!ptx.empty()) contents.units.push_back({std::move(ptx)});
  }
  // PTX for an older architecture may be other code than the cubin's, and does not stand for it.
  const Target target = contents.units.empty() ? Target{} : Target::of(contents.units[0].ptx);
  const bool isTheCubins =
      !chosen || (target.number / 10 == chosen->architecture / 10 && (target.suffix != 0 || !chosen->isSpecific));
  if (!isTheCubins) contents.units = unitsIn(cubin, locations);
}

}  // namespace

Target Target::of(std::string_view ptx) {
  const size_t start = ptx.find("sm_", ptx.find(".target"));
  Target target;
  if (start == std::string_view::npos) return target;
  const char* end = std::from_chars(ptx.begin() + start + 3, ptx.end(), target.number).ptr;
  if (end != ptx.end() && (*end == 'a' || *end == 'f')) target.suffix = *end;
  return target;
}

bool Target::runsOn(uint32_t architecture) const {
  if (number == 0 || number > architecture) return false;
  return suffix == 'a' ? number == architecture : suffix == 0 || number / 10 == architecture / 10;
}

std::string Target::name() const { return "sm_" + std::to_string(number) + std::string(suffix != 0 ? 1 : 0, suffix); }

Contents contentsOf(const void* image, uint32_t architecture, Locations& locations) {
  Contents contents;
  if (const auto fatBinary = FatBinary::at(image)) {
    readFatBinary(*fatBinary, architecture, locations, contents);
  } else if (const std::string_view cubin = observer::cubinAt(image); !cubin.empty()) {
    readRegisters(cubin, contents);
    contents.units = unitsIn(cubin, locations);
  } else {
    contents.units.push_back({static_cast<const char*>(image)});
  }
  std::erase_if(contents.units, [&](const Unit& it) { return !Target::of(it.ptx).runsOn(architecture); });
  if (contents.units.empty() && contents.lack.empty()) {
    contents.lack =
        "its module has no PTX for this GPU. Compile it with -lineinfo, which keeps the PTX (in CuPy, add that to its "
        "options)";
  }
  return contents;
}

bool isRebuilt(const void* image) {
  const auto fatBinary = FatBinary::at(image);
  return fatBinary && fatBinary->bytes().find(std::string(kNoteMagic) + "sites.") != std::string_view::npos;
}

}  // namespace cusan::patched
