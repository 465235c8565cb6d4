#pragma once

#include <span>
#include <string_view>

#include "runtime/report/report.h"

namespace cusan {

/// The frames of one stack, as a report shows them.
using ShownFrames = Few<Frame, 256>;

/// A device's frames, then Python's, then the host's with inlined calls. Leaves out what lies between the program and
/// the driver, and under Python all native code but the user's own. Their text lasts as long as the process.
void showFrames(const ReportStack& stack, ShownFrames& shown);

/// Whether a module is the interpreter's, a framework's, NVIDIA's or the system's. Some have gigabytes of symbols.
bool isLibraryModule(std::string_view path);

/// Each build of the runtime defines these once. Neither allocates.
namespace symbols {

/// Looks up all of a stack's addresses at once, where that is cheaper.
void prepare(std::span<const uintptr_t> pcs);
/// The calls that return to `pc`, innermost first. Empty if it lies in no module.
std::span<const Frame> at(uintptr_t pc);

}  // namespace symbols
}  // namespace cusan
