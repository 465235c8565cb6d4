#include "runtime/report/report.h"

#include <unistd.h>

#include "runtime/report/counters.h"
#include "runtime/report/records.h"
#include "runtime/report/symbolize.h"

namespace cusan {
namespace {

constexpr std::string_view kRule = "==================\n";

// Too large for a thread's stack. The open Record guards them.
ShownFrames shown;
Text<1 << 20> raw;
Text<4096> summary;

std::string_view nameOf(Direction direction) {
  constexpr std::array<std::string_view, 3> kNames = {"read", "write", "atomic"};
  return kNames[static_cast<size_t>(direction)];
}

std::string_view orNull(std::string_view text) { return text.empty() ? "<null>" : text; }

/// Python's frames have none.
bool hasPc(const Frame& frame) { return !frame.module.empty() || frame.pc != 0 || frame.line == 0; }

/// Whether it lies in Python's own library or in a package, such as torch.
bool isInstalled(const Frame& frame) {
  return frame.file.find("/lib/python3") != std::string_view::npos || frame.file.starts_with("<frozen ");
}

template <size_t Capacity>
void printPlace(Text<Capacity>& out, const Frame& frame) {
  out << orNull(frame.file);
  if (frame.line != 0) out << ":" << frame.line;
  if (frame.line != 0 && frame.column != 0) out << ":" << frame.column;
}

void printStack(const ReportStack& stack, std::span<const Frame> frames) {
  raw << "  " << stack.label << ":\n";
  for (size_t depth = 0; const Frame& frame : frames) {
    raw << "    #" << depth++ << " " << orNull(frame.function) << " ";
    printPlace(raw, frame);
    if (hasPc(frame)) raw << " (" << frame.module.substr(frame.module.rfind('/') + 1) << "+" << Hex{frame.pc} << ")";
    raw << "\n";
    if (!summary.empty() || frame.line == 0 || isInstalled(frame) || isLibraryModule(frame.module)) continue;
    printPlace(summary << " ", frame);
    summary << " in " << orNull(frame.function);
  }
  raw << "\n";
}

void writeStack(Json& json, const ReportStack& stack, std::span<const Frame> frames) {
  json.open("", "{").field("role", stack.role).field("label", stack.label);
  if (stack.access) json.field("access", *stack.access);
  json.open("frames", "[");
  for (const Frame& frame : frames) {
    json.open("", "{").nullable("function", frame.function).nullable("file", frame.file);
    if (frame.line == 0) json.literal("line", "null");
    if (frame.line != 0) json.field("line", frame.line);
    if (frame.column != 0) json.field("column", frame.column);
    if (hasPc(frame)) json.optional("module", frame.module).field("pc", Hex{frame.pc});
    json.close("}");
  }
  json.close("]").close("}");
}

void writeIndex(Json& json, std::string_view key, const std::array<uint32_t, 3>& index) {
  json.open(key, "[").field("", index[0]).field("", index[1]).field("", index[2]).close("]");
}

/// A CUDA array's range is no address.
void writeRange(Json& json, Range range) {
  if (!isInArray(range.begin)) json.field("address", Hex{range.begin});
  json.field("size", range.size());
}

void writeAccess(Json& json, const ReportAccess& access) {
  json.open("", "{").field("direction", nameOf(access.direction)).optional("space", access.space);
  writeRange(json, access.range);
  json.optional("actor", access.actor).optional("stream", access.stream).optional("operation", access.operation);
  if (access.gpuThread) {
    writeIndex(json, "block", access.gpuThread->block);
    writeIndex(json, "thread", access.gpuThread->thread);
    json.field("lane", access.gpuThread->lane);
  }
  json.close("}");
}

void writeFacts(Json& json, const Report& report) {
  json.field("tool", "cusan").field("kind", report.kind).optional("detail", report.detail);
  json.field("severity", report.possible || report.lowerClass ? "warning" : "error");
  json.optional("hint", report.hint).field("origin", originOfProcess());
  json.open("accesses", "[");
  for (const ReportAccess& access : report.accesses) writeAccess(json, access);
  json.close("]");
  if (report.possible) json.literal("possible", "true");
  if (report.overlap && !isInArray(report.overlap->begin)) {
    json.open("overlap", "{").field("address", Hex{report.overlap->begin});
    json.field("size", report.overlap->size()).close("}");
  }
  if (!report.allocation && report.allocationName.empty()) return;
  json.open("allocation", "{").optional("name", report.allocationName);
  if (report.allocation) writeRange(json, *report.allocation);
  json.close("}");
}

}  // namespace

Words headingOf(const ReportAccess& access, size_t index) {
  constexpr std::array<std::string_view, 3> kFirst = {"Read", "Write", "Atomic write"};
  constexpr std::array<std::string_view, 3> kSecond = {"Previous read", "Previous write", "Previous atomic write"};
  Words heading;
  heading << (index == 0 ? kFirst : kSecond)[static_cast<size_t>(access.direction)] << " of size "
          << access.range.size();
  if (!isInArray(access.range.begin)) heading << " at " << Hex{access.range.begin};
  heading << " by " << access.actor << access.stream;
  if (!access.operation.empty()) heading << " (" << access.operation << ")";
  return heading;
}

void publish(const Report& report, Printed printed) {
  count(Counter::Reports);
  const Record record("report");
  Json& json = record.json;
  Words message;
  message << "WARNING: ThreadSanitizer: " << report.title;
  raw.clear();
  summary.clear();
  raw << kRule << message << " (pid=" << getpid() << ")\n";

  json.open("report", "{").field("message", message);
  writeFacts(json, report);
  json.open("stacks", "[");
  for (const ReportStack& stack : report.stacks) {
    shown.clear();
    showFrames(stack, shown);
    printStack(stack, shown);
    writeStack(json, stack, shown);
  }
  if (!report.hint.empty()) raw << "  Hint: " << report.hint << "\n\n";
  raw << "SUMMARY: ThreadSanitizer: " << report.title << summary << "\n" << kRule;
  json.close("]").field("raw", raw).close("}");
  if (printed == Printed::NotYet) printError(raw);
}

}  // namespace cusan
