#include "runtime/probes/reporter.h"

#include <bit>

#include "runtime/common/token.h"
#include "runtime/engine/detector.h"
#include "runtime/report/counters.h"
#include "runtime/report/races.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

using device::Message;
using device::Strength;
using device::Topic;

std::string_view explanationOf(Topic limit) {
  switch (limit) {
    case Topic::Unfollowed:
      return " orders some accesses through fences and flags, which exact mode does not follow. Those were checked by "
             "watchpoints instead.";
    case Topic::Evicted:
      return " touched more memory than the shadow holds, so a race between accesses far apart in time can be missed. "
             "Raise CUSAN_KERNELS_SHADOW_MIB.";
    case Topic::ClockFull:
      return " passed more barriers than exact mode counts. After that, it missed races within a block or a warp.";
    case Topic::UnprobedCall:
      return " calls a function that has no probes, so races in that function were missed. Build all device "
             "code with --cusan-kernels.";
    default:
      return " was launched with more blocks than exact mode can number. It was checked by watchpoints instead.";
  }
}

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

void addAccess(Report& report, const Message& message, device::Record record, const Site& site,
               std::span<const Frame> frames) {
  const size_t index = report.accesses.size();
  ReportAccess& access = report.accesses.add();
  const Direction writing = device::isAtomic(record.kind) ? Direction::Atomic : Direction::Write;
  access.direction = device::isWrite(record.kind) ? writing : Direction::Read;
  access.range = rangeOf(message, site.size);
  access.space = message.shared ? "shared" : "global";
  const auto lane = static_cast<uint32_t>(record.thread % 32);
  access.gpuThread = {indexOf(record.block, message.grid), indexOf(record.thread, message.block), lane};

  ReportStack& stack = report.stacks.add();
  stack.role = "device";
  stack.access = index;
  stack.frames = frames;
  stack.label = headingOf(access, index) << "thread ";
  stack.label << access.gpuThread->thread << " in block " << access.gpuThread->block << ", lane " << lane << ", in "
              << access.space << " memory";
  if (!site.variable.empty()) stack.label << " (" << site.variable << ")";
}

bool either(const Message& message, Strength strength) {
  return message.peer.site != 0 &&
         (device::strengthOf(message.mine.kind) == strength || device::strengthOf(message.peer.kind) == strength);
}

bool isLowerClass(const Message& message) {
  return device::writeSameValue(message.mine, message.peer) || either(message, Strength::Volatile);
}

std::string_view hintFor(const Message& message) {
  if (message.topic == Topic::UnknownOrigin) {
    return "The value changed while this thread relied on it. The writer is an unwatched block, another kernel or the "
           "host. CUSAN_KERNELS=exact names a writer in the same kernel.";
  }
  if (device::writeSameValue(message.mine, message.peer)) {
    return "Both threads write the same value. If that is meant, comment the line with cusan:intended-race.";
  }
  if (either(message, Strength::Volatile))
    return "volatile orders nothing. Put a barrier between the accesses, or use atomics.";
  if (message.mine.block != message.peer.block) {
    return either(message, Strength::BlockAtomic)
               ? "An atomic whose scope is the block does not guard against other blocks."
               : "No barrier orders different blocks. Use atomics, a second buffer, or a second launch.";
  }
  return message.topic == Topic::IntraWarp
             ? "Lanes do not run in lockstep. Put __syncwarp() between the accesses, use atomics, or let one lane "
               "write."
             : "Put __syncthreads() between the accesses, use atomics, or let one thread write.";
}

}  // namespace

Reporter::Place Reporter::End::place() const {
  Place lines;
  for (const Frame& frame : frames) lines.emplace_back(frame.file, frame.line);
  // Without debug information, only the kernel is known.
  if (lines[0].second == 0) lines.emplace_back(frames[0].function, record.site);
  return lines;
}

void Reporter::add(const Message& message, const LoadedModule& module) {
  const Site* kernel = module.find(message.kernel).site;
  if (kernel == nullptr) return;
  if (message.topic > Topic::IntraWarp) {
    if (!noted_.emplace(kernel->kernel, message.topic).second) return;
    count(Counter::KernelFallbacks);
    return writeNote("Kernel " + kernel->kernel + std::string(explanationOf(message.topic)));
  }
  Race race{message, {}, std::nullopt};
  for (const device::Record& record : {message.mine, message.peer}) {
    auto [site, frames] = module.find(record.site);
    if (site == nullptr) continue;
    if (frames.empty()) frames.push_back({kernel->kernel, "", 0, 0, "", 0});
    for (Frame& frame : frames) frame.pc = uint64_t{record.site} << kInstructionBits;
    race.ends.push_back({record, site, std::move(frames)});
  }
  if (!message.shared) race.allocation = Detector::instance().allocations().tryFind(message.address);
  if (!race.ends.empty()) addRace(race);
}

void Reporter::addRace(const Race& race) {
  const auto isMarked = [](device::Marks mark) {
    return [mark](const End& end) { return (end.site->marks & mark) != 0; };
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
  report.hint << hintFor(message);
  for (const End& end : race.ends) addAccess(report, message, end.record, *end.site, end.frames);
  report.overlap = report.accesses[0].range.within(report.accesses[race.ends.size() - 1].range);
  if (race.allocation) addAllocation(report, *race.allocation);
  for (const End& end : race.ends) {
    if (report.allocationName.empty()) report.allocationName << end.site->variable;
  }
  publish(report);
}

}  // namespace cusan::probes
