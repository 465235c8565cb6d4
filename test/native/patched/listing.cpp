// Gives an image its probes as libCusan.so does at a load, and prints the calls that each function then makes.
// Usage: listing IMAGE ARCHITECTURE CUBIN [EXCLUDED_KERNEL]. With an empty CUBIN, nothing is assembled.
#include <bit>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "runtime/common/files.h"
#include "runtime/device/abi.h"
#include "runtime/patched/assembler.h"
#include "runtime/patched/events.h"

namespace device = cusan::device;
namespace probes = cusan::probes;
namespace ptx = cusan::ptx;
using namespace cusan::patched;

namespace {

constexpr std::string_view kPrefix = "__cusan_";

uint32_t numberIn(Text text) { return static_cast<uint32_t>(std::strtoul(std::string(text).c_str(), nullptr, 10)); }

std::string describeKind(uint32_t how) {
  constexpr std::array kStrengths = {"plain", "volatile", "flag", "block", "cluster", "atomic"};
  std::string text = kStrengths.at(static_cast<size_t>(device::strengthOf(how & device::kKindMask)));
  text += device::isWrite(how) ? " write" : " read";
  for (const auto& [bit, name] : {std::pair{device::kObserves, " observes"},
                                  {device::kAcquires, " acquires"},
                                  {device::kReleases, " releases"},
                                  {device::kHasValue, " value"},
                                  {device::kExpects, " expects"},
                                  {device::kOpensTile, " opens a tile"}}) {
    if ((how & bit) != 0) text += name;
  }
  return text;
}

std::string describeSite(SiteTable& sites, Text number) {
  const probes::Site site = sites.find(numberIn(number)).value_or(probes::Site{});
  std::string text = site.variable.empty() ? "" : " of " + std::string(site.variable);
  for (const cusan::Frame& frame : site.frames) {
    text += " @" + std::string(frame.function) + ":" + std::filesystem::path(frame.file).filename().string() + ":" +
            std::to_string(frame.line);
  }
  if (!site.unfollowed.empty()) text += " unfollowed " + site.unfollowed;
  return text + ((site.marks & device::kIntended) != 0 ? " intended" : "");
}

std::string describeProbe(Text name, const ptx::Texts& arguments, SiteTable& sites) {
  constexpr std::array kSyncs = {"Unprobed",      "WarpExchange",   "WarpBarrier", "BlockBarrier",
                                 "Exit",          "FindTiles",      "Fence",       "NamedArrive",
                                 "NamedSync",     "ClusterArrive",  "ClusterWait", "Commit",
                                 "WaitForGroups", "WaitForPrimary", "Trigger",     "Unknown"};
  constexpr std::array kSteps = {"Init", "Arrive", "ArriveRelaxed", "CopiesArrive", "Passed", "PassedRelaxed"};
  std::string text(name);
  if (name == "note") return text + " " + std::array{"read", "write", "atomic"}.at(numberIn(arguments[4]));
  if (name == "enter") {
    const auto traits = std::bit_cast<device::Traits>(numberIn(arguments[1]));
    return "enter granules " + std::to_string(1 << traits.globalShift) + "/" + std::to_string(1 << traits.sharedShift) +
           (traits.synchronizes != 0 ? " synchronizes" : "") + describeSite(sites, std::to_string(traits.site));
  }
  if (name.starts_with("sync")) return kSyncs.at(numberIn(arguments[1]));
  if (name == "barrier") return kSteps.at(numberIn(arguments[1]));
  if (name == "tensor_copy")
    return text + " " + describeKind(numberIn(arguments[3])) + describeSite(sites, arguments[2]);
  if (arguments.size() < 6) return text;
  return text + " " + describeKind(numberIn(arguments[4])) + describeSite(sites, arguments[3]);
}

void list(const std::string& unit, SiteTable& sites) {
  Locations locations;
  const Module module({unit}, locations);
  for (const Item& item : module.items) {
    if (!item.function || item.function->lines.empty()) continue;
    const Heading& heading = item.function->heading;
    const std::string registers(heading.attributes.substr(heading.attributes.rfind(".maxnreg") + 1));
    std::printf("%s %s\n", std::string(heading.name).c_str(), std::string(ptx::trim(registers)).c_str());
    for (const Line& line : item.function->lines) {
      const CallParts call = line.statement.is({"call"}) ? CallParts::of(line) : CallParts{};
      if (!call.target.starts_with(kPrefix)) continue;
      std::printf("  %s\n",
                  describeProbe(call.target.substr(kPrefix.size()), ptx::itemsOf(call.arguments), sites).c_str());
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::string image = cusan::readFile(arguments[1]);
  const uint32_t architecture = numberIn(arguments[2]);
  const std::string excluded = count > 4 ? arguments[4] : "";
  SiteTable sites;
  Probed probed = rewrite(
      contentsOf(image.c_str(), architecture, sites.locations), *signaturesOfProbes(),
      [&](const std::string& kernel) { return kernel != excluded; }, sites);
  for (const std::string& unit : probed.units) list(unit, sites);
  if (!probed.units.empty() && arguments[3][0] != '\0') {
    std::ofstream(arguments[3]) << assemble(probed, architecture, probed.failure);
  }
  if (!probed.failure.empty()) std::printf("unchecked: %s\n", probed.failure.c_str());
}
