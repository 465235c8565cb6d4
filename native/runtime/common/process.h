// The runtime's start and end in a process.
#pragma once

namespace cusan {

/// False in the preloaded library if the executable has a runtime of its own, which then does all the work.
bool active();

/// Opens the records. Only the first call does anything.
void startProcess();
bool processStarted();
/// As it starts. An unmodified process then also finishes when the program ends it with SIGTERM.
void watchForTermination();
/// Whether it was forked from a process that was using CUDA, and so cannot.
bool inForkedChild();
/// Settles what the detector has held back and closes the records, if the process has started and not yet finished.
void finishProcess();

/// The driver has started, so the program's work can run.
void driverWorks();

}  // namespace cusan
