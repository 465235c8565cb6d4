#pragma once

namespace cusan {

/// Read from the environment at first use. A value that is not understood ends the process with a message.
struct Options {
  /// CUSAN_MIRROR: work on device memory goes into ThreadSanitizer's shadow too, for tools that annotate it.
  bool mirror;
  /// CUSAN_COUNTERS: the counters are printed at exit.
  bool printCounters;
  /// CUSAN_OBSERVE=all: no launch goes by what was seen of others like it.
  bool observeAll;
};

const Options& options();

}  // namespace cusan
