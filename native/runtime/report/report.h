// One report of any detector, in the shape of core/schema/report.ts.
#pragma once

#include <optional>
#include <span>

#include "runtime/engine/memory.h"
#include "runtime/report/stack.h"
#include "runtime/report/text.h"

namespace cusan {

/// What is unknown is empty or zero.
struct Frame {
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string_view module;
  /// An offset into the module, or a device site's number.
  uint64_t pc = 0;
};

struct GpuThread {
  std::array<uint32_t, 3> block;
  std::array<uint32_t, 3> thread;
  uint32_t lane;
};

struct ReportAccess {
  Direction direction = Direction::Read;
  Range range;
  std::string_view space;
  Words actor;
  Words stream;
  Words operation;
  std::optional<GpuThread> gpuThread;
};

struct ReportStack {
  std::string_view role = "host";
  std::optional<size_t> access;
  Words label;
  /// Frames that are known already, as a device site's are.
  std::span<const Frame> frames;
  /// The host's stack, which is symbolized and follows `frames`.
  const Stack* captured = nullptr;
};

struct Report {
  /// A name from core/schema/kinds.ts.
  std::string_view kind;
  /// What follows "WARNING: ThreadSanitizer: ".
  std::string_view title;
  std::string_view detail;
  /// It rests on an over-estimate of what was touched, and is only a warning.
  bool possible = false;
  /// It is a race, but of a class that is often harmless, and is only a warning.
  bool lowerClass = false;
  Few<ReportAccess, 2> accesses;
  Few<ReportStack, 6> stacks;
  std::optional<Range> allocation;
  Words allocationName;
  /// The bytes that both ends of a race touch.
  std::optional<Range> overlap;
  Words hint;
};

/// Such as "Previous write of size 4 at 0x7f00 by stream 2 (kernel fill, argument 1)".
Words headingOf(const ReportAccess& access, size_t index);

enum class Printed : uint8_t { NotYet, ByThreadSanitizer };

/// Prints the report and adds it to the records. Never allocates, and may be called from any thread.
void publish(const Report& report, Printed printed = Printed::NotYet);

}  // namespace cusan
