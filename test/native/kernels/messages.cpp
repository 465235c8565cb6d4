// Gives the host's side the messages that kernels would send, in the case that its argument names.
#include "runtime/probes/coverage.h"
#include "runtime/probes/reporter.h"

using namespace cusan;
using namespace cusan::device;

namespace {

constexpr uint32_t kWithoutLines = 97;
constexpr uint32_t kInHeader = 98;
constexpr uint32_t kInTriton = 99;
constexpr uint32_t kKernel = 100;
constexpr uint32_t kOtherKernel = 101;
constexpr uint32_t kKernelWithOmission = 102;
constexpr uint32_t kSort = 103;
constexpr uint32_t kForEach = 104;

/// Site N is line 5 of a template that has called itself N - 1 times.
struct Recursion : probes::Sites {
  [[nodiscard]] std::optional<probes::Site> find(uint32_t number) const override {
    if (number == kKernelWithOmission) return probes::Site{.kernel = "odd", .unfollowed = "multimem.st at odd.cu:3"};
    if (number == kInTriton) return probes::Site{.frames = {{"softmax", "/src/ops.py", 9, 0, "", 0}}, .size = 4};
    if (number == kInHeader)
      return probes::Site{.frames = {{"load", "/cub/load.cuh", 9, 0, "", 0}}, .size = 4, .marks = kInToolkit};
    if (number == kSort) return probes::Site{.kernel = "cub::detail::DeviceMergeSortMergeKernel"};
    if (number == kForEach) return probes::Site{.kernel = "cub::detail::for_each::static_kernel"};
    if (number == kWithoutLines) return probes::Site{.size = 4};
    if (number >= kKernel) return probes::Site{.kernel = number == kKernel ? "solve" : "prepare"};
    constexpr std::array<std::string_view, 5> kNames = {"step<1>", "step<2>", "step<3>", "step<4>", "step<5>"};
    probes::Site site{.size = 4};
    for (uint32_t depth = 0; depth < number; ++depth) {
      site.frames.push_back({kNames[depth], "/src/solve.cu", depth == 0 ? 5U : 7U, 0, "", 0});
    }
    site.frames.push_back({"solve", "/src/solve.cu", 20, 0, "", 0});
    return site;
  }
};

Message race(uint32_t mine = 1, uint32_t peer = 1) {
  Message message{};
  message.mine.site = mine;
  message.peer.site = peer;
  message.mine.kind = message.peer.kind = kindOf(Strength::Plain, true);
  message.peer.block = 5;
  message.extents = {{8, 1}, {32, 1}};
  message.granule = 4;
  message.kernel = kKernel;
  return message;
}

Message messageFor(std::string_view name) {
  Message message = name == "triton" ? race(kInTriton, kInTriton) : race();
  if (name == "triton") message.peer.block = message.mine.block;
  if (name == "no-lines") message = race(kWithoutLines, kWithoutLines);
  if (name.starts_with("header")) message = race(kInHeader, kInHeader);
  if (name.find("in-sort") != std::string_view::npos) message.kernel = kSort;
  if (name == "header-in-for-each") message.kernel = kForEach;
  if (name == "lock-order") message.cause = Cause::LockOrder;
  if (name == "no-acquire") message.cause = Cause::NoAcquire;
  if (name == "shadow-full") message.topic = Topic::ShadowFull;
  if (name == "volatile") {
    message.mine.kind = kindOf(Strength::Volatile, true);
    message.peer.kind = kindOf(Strength::Atomic, true);
  }
  if (name == "in-flight") {
    message.cause = Cause::InFlight;
    message.peer.queue = static_cast<uint32_t>(Queue::BulkReads);
  }
  if (name == "before-wait") {
    message.cause = Cause::BeforeWait;
    message.peerKernel = kOtherKernel;
    message.peerExtents = {{2, 4}, {32, 1}};
  }
  if (name.starts_with("omission")) message.kernel = kKernelWithOmission;
  if (name == "omission") message.topic = Topic::UnprobedCall;
  return message;
}

}  // namespace

int main(int, char** arguments) {
  const std::string_view name = arguments[1];
  const Recursion sites;
  probes::Reporter reporter(name.ends_with("asked-for"));
  if (name == "recursion") {
    for (uint32_t pair = 0; pair < 25; ++pair) reporter.add(race((pair / 5) + 1, (pair % 5) + 1), sites, sites);
  } else if (name == "tallies") {
    probes::Coverage coverage;
    coverage.add({.kernel = "solve"}, {1, 4, 996, 0});
    coverage.add({.kernel = "prepare"}, {2, 1, 0, 0});
    coverage.publish();
  } else {
    reporter.add(messageFor(name), sites, sites);
  }
  reporter.finish();
}
