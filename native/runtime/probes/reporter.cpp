#include "runtime/probes/reporter.h"

#include <bit>

#include "runtime/common/token.h"
#include "runtime/engine/detector.h"
#include "runtime/probes/explanations.h"
#include "runtime/probes/failure.h"
#include "runtime/report/counters.h"
#include "runtime/report/races.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

using device::Message;
using device::Topic;

std::array<uint32_t, 3> indexOf(uint64_t linear, std::array<uint32_t, 2> shape) {
  const auto number = static_cast<uint32_t>(linear);
  return {number % shape[0], number / shape[0] % shape[1], number / shape[0] / shape[1]};
}

Words& operator<<(Words& words, const std::array<uint32_t, 3>& index) {
  return words << "(" << index[0] << "," << index[1] << "," << index[2] << ")";
}

/// Only the granule on which the two met is recorded. An access of up to 16 bytes is aligned, which gives the rest.
Range rangeOf(const Message& message, uint64_t size) {
  if (!std::has_single_bit(size) || size > 16) size = message.granule;
  return {message.address / size * size, message.address / size * size + size};
}

void addAccess(Report& report, const Message& message, device::Record record, const device::Extents& extents,
               const Site& site) {
  const size_t index = report.accesses.size();
  ReportAccess& access = report.accesses.add();
  const Direction writing = device::isAtomic(record.kind) ? Direction::Atomic : Direction::Write;
  access.direction = device::isWrite(record.kind) ? writing : Direction::Read;
  access.range = rangeOf(message, site.size);
  access.space = message.shared ? "shared" : "global";
  const auto lane = static_cast<uint32_t>(record.thread % 32);
  access.gpuThread = {indexOf(record.block, extents.grid), indexOf(record.thread, extents.block), lane};

  ReportStack& stack = report.stacks.add();
  stack.role = "device";
  stack.access = index;
  stack.frames = site.frames;
  stack.label = headingOf(access, index) << "thread ";
  stack.label << access.gpuThread->thread << " in block " << access.gpuThread->block << ", lane " << lane << ", in "
              << access.space << " memory";
  if (!site.variable.empty()) stack.label << " (" << site.variable << ")";
  if (record.queue != 0) stack.label << ", asynchronously";
}

/// A sort, a scan or a selection of CUB or Thrust. Their kernels that only apply a function to each element race where
/// the program tells them to, as a scatter to one place does.
bool isToolkitsAlgorithm(std::string_view kernel, const Site& site) {
  const auto has = [&](std::string_view part) { return kernel.find(part) != std::string_view::npos; };
  const auto isIn = [&](const std::string& space) { return kernel.starts_with(space) || has("::" + space); };
  const auto loops = [](const Frame& it) { return it.file.ends_with("/parallel_for.h"); };
  return (isIn("cub::") || isIn("thrust::")) && !has("transform") && !has("for_each") &&
         (site.marks & device::kInToolkit) != 0 && std::ranges::none_of(site.frames, loops);
}

bool sameFunction(const Frame& a, const Frame& b) {
  const auto nameOf = [](const Frame& frame) { return frame.function.substr(0, frame.function.find('<', 1)); };
  return a.file == b.file && nameOf(a) == nameOf(b) && !a.function.empty();
}

/// A template that calls itself is inlined at many depths, and is one place at all of them.
std::vector<Frame> withoutRecursion(const std::vector<Frame>& frames) {
  std::vector<Frame> kept;
  for (size_t at = 0; at < frames.size(); ++at) {
    kept.push_back(frames[at]);
    for (size_t outer = at + 1; outer < frames.size(); ++outer) {
      if (sameFunction(kept.back(), frames[outer])) at = outer;
    }
  }
  return kept;
}

}  // namespace

Reporter::Place Reporter::End::place() const {
  Place lines;
  for (const Frame& frame : withoutRecursion(site.frames)) lines.emplace_back(frame.file, frame.line);
  // Without debug information, only the kernel is known.
  if (lines[0].second == 0) lines.emplace_back(site.frames[0].function, record.site);
  return lines;
}

std::optional<Reporter::End> Reporter::endOf(device::Record record, const device::Extents& extents, const Sites& sites,
                                             uint32_t kernel) {
  std::optional<Site> site = sites.find(record.site);
  if (!site) return std::nullopt;
  if (site->frames.empty()) {
    const std::string& name = *names_.insert(sites.find(kernel).value_or(Site{}).kernel).first;
    site->frames.push_back({name, "", 0, 0, "", 0});
  }
  for (Frame& frame : site->frames) {
    if (frame.pc == 0) frame.pc = uint64_t{record.site} << kInstructionBits;
  }
  return End{record, extents, std::move(*site)};
}

void Reporter::add(const Message& message, const Sites& mine, const Sites& peers) {
  const std::optional<Site> kernel = mine.find(message.kernel);
  if (!kernel) return;
  if (message.topic > Topic::IntraWarp) {
    if (reportFailure(explainLimit(message.topic, *kernel))) count(Counter::KernelFallbacks);
    return;
  }
  Race race{message, {}, std::nullopt, !kernel->unfollowed.empty()};
  const bool twoLaunches = message.cause == device::Cause::BeforeWait;
  for (const auto& end : {endOf(message.mine, message.extents, mine, message.kernel),
                          twoLaunches ? endOf(message.peer, message.peerExtents, peers, message.peerKernel)
                                      : endOf(message.peer, message.extents, mine, message.kernel)}) {
    if (end) race.ends.push_back(*end);
  }
  const auto isToolkits = [&](const End& end) { return isToolkitsAlgorithm(kernel->kernel, end.site); };
  if (!hearsToolkit_ && race.ends.size() == 2 && std::ranges::all_of(race.ends, isToolkits)) {
    if (leftOut_.insert(kernel->kernel).second) {
      writeNote(Words() << "A race within the toolkit's own code in kernel " << kernel->kernel
                        << " was left out. To see it, name the kernel in CUSAN_KERNELS_INCLUDE.");
    }
    for (const End& end : race.ends) explained_.insert(end.place());
    return;
  }
  if (!message.shared) race.allocation = Detector::instance().allocations().tryFind(message.address);
  if (!race.ends.empty()) addRace(race);
}

void Reporter::addRace(const Race& race) {
  const auto isMarked = [](device::Marks mark) {
    return [mark](const End& end) { return (end.site.marks & mark) != 0; };
  };
  const bool twoEnded = race.ends.size() == 2;
  for (const End& end : race.ends) {
    if (twoEnded) explained_.insert(end.place());
  }
  if (std::ranges::any_of(race.ends, isMarked(device::kIntended))) return count(Counter::IntendedKernelRaces);
  if (twoEnded && !isLowerClass(race.message)) return publishOnce(race);
  // The toolkit's authors mean theirs.
  if (!twoEnded || !std::ranges::all_of(race.ends, isMarked(device::kInToolkit))) heldBack_.push_back(race);
}

void Reporter::finish() {
  for (const Race& race : heldBack_) {
    if (race.ends.size() == 2 || !explained_.contains(race.ends[0].place())) publishOnce(race);
  }
  heldBack_.clear();
}

void Reporter::publishOnce(const Race& race) {
  if (!published_.insert({race.ends.front().place(), race.ends.back().place()}).second) return;
  constexpr std::array<std::string_view, 3> kKinds = {"kernel-race", "unknown-origin-race", "intra-warp-race"};
  constexpr std::array<std::string_view, 3> kTitles = {"data race in a kernel", "race of unknown origin in a kernel",
                                                       "data race within a warp"};
  const Message& message = race.message;
  Report report;
  report.kind = kKinds[static_cast<size_t>(message.topic)];
  report.title = kTitles[static_cast<size_t>(message.topic)];
  report.lowerClass = isLowerClass(message);
  report.possible = race.doubtful;
  if (race.doubtful) report.hint << "An instruction that CuSan does not follow may order these. If not: ";
  report.hint << hintFor(message, race.ends.front().site);
  if (std::ranges::all_of(race.ends, [](const End& end) { return end.site.frames[0].line == 0; }))
    report.hint << " Compile with -lineinfo to see the lines.";
  for (const End& end : race.ends) addAccess(report, message, end.record, end.extents, end.site);
  report.overlap = report.accesses[0].range.within(report.accesses[race.ends.size() - 1].range);
  if (race.allocation) addAllocation(report, *race.allocation);
  for (const End& end : race.ends) {
    if (report.allocationName.empty()) report.allocationName << end.site.variable;
  }
  publish(report);
}

}  // namespace cusan::probes
