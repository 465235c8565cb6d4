#pragma once

namespace cusan {

/// Read from the environment at first use. A value other than 0 or 1 ends the process with a message.
struct Options {
  /// CUSAN_MIRROR: work on device memory goes into ThreadSanitizer's shadow too, for tools that annotate it.
  bool mirror;
  /// CUSAN_COUNTERS: the counters are printed at exit.
  bool printCounters;
};

const Options& options();

}  // namespace cusan
