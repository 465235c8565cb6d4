// What a launch is taken to touch: what is proved, else what launches like it touched, else what it is seen to touch.
// The caller has the detector.
#pragma once

#include "runtime/engine/call.h"
#include "runtime/kernels/codes.h"
#include "runtime/report/counters.h"

namespace cusan {

/// As the driver's calls name a launch.
struct LaunchRequest {
  void* function;
  Shape shape;
  void* const* arguments;
  void* const* extra;
};

/// Takes the detector, after it has asked the driver what it needs.
KernelLaunch describeLaunch(Call& call, const LaunchRequest& request);

struct Plan {
  const KernelLaunch* launch = nullptr;
  Work work{};
  /// How the work is known. For an unchecked launch, it is filled in by `giveUp`.
  Counter counter = Counter::UncheckedLaunches;
  bool wantsLook = false;
};

/// `standing` gives the place that the launch will have.
Plan planLaunch(Detector& detector, const KernelLaunch& launch, const Standing& standing);

/// Whether any of its launches may want a look.
bool mayBeWatched(const KernelLaunch& launch);

/// The launch was watched. A sighting that is not `whole` teaches nothing.
void adopt(Detector& detector, Plan& plan, Sighting sighting, bool whole);

/// The launch was not watched, and goes by what else is known.
void giveUp(Detector& detector, Plan& plan, const char* why);

/// All of each host-visible allocation that its arguments point into.
Touches hostVisibleThrough(Detector& detector, const KernelLaunch& launch, Basis basis);

}  // namespace cusan
