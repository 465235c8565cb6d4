// Probes need registers, which decide how many of a kernel's blocks run at once.
#pragma once

#include "pass/probes/events.h"

namespace cusan::probes {

/// Whether a kernel with these events may spin until other blocks come. It hangs unless they all run at once.
bool mayWaitForBlocks(llvm::ArrayRef<Event> events);

/// Sets the kernel's limit on registers. False if it must do without probes.
bool budgetRegisters(llvm::Function& kernel, bool waitsForBlocks, bool relocatable);

/// Removes `setmaxnreg`, since a warp that has given up its registers has none for probes.
void keepRegistersFixed(llvm::Function& copy);

/// Has a kernel's copy read its indices by itself. The compiler would share the plain code's, and spill them for both.
void readIndicesApart(llvm::Function& copy);

/// Makes an address in the kernel's frame anew for each call that takes it. Otherwise every thread makes it
/// as it starts, and it takes two registers throughout.
void addressFrameAtCalls(llvm::Function& kernel);

}  // namespace cusan::probes
