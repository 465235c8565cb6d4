#include "engine.h"

#include <filesystem>
#include <fstream>
#include <mutex>

#include "runtime/common/process.h"
#include "runtime/engine/detector.h"

using namespace cusan;

namespace {

std::mutex detector;
std::array<VectorClock, 4> clocks;

std::optional<uint32_t> idOf(const Touch& touch) {
  return const_cast<Operations&>(Detector::instance().operations()).idOf(touch.operation);
}

/// The process's records of one type, after the first `skipped`, which moves on.
std::vector<std::string> newRecords(const std::string& type, size_t& skipped) {
  static const auto path = std::filesystem::directory_iterator(std::getenv("CUSAN_RECORDS"))->path();
  std::ifstream file(path);
  file.seekg(static_cast<std::streamoff>(skipped));
  std::vector<std::string> found;
  for (std::string line; std::getline(file, line); skipped += line.size() + 1) {
    if (line.starts_with(R"({"type":")" + type)) found.push_back(line);
  }
  return found;
}

/// The number that follows the last of `marks`, which are found one after the other.
uint64_t numberAfter(const std::string& text, std::initializer_list<std::string_view> marks) {
  size_t at = 0;
  for (const std::string_view mark : marks) {
    at = text.find(mark, at);
    if (at == std::string::npos) return 0;
    at += mark.size();
  }
  return std::strtoull(&text[at], nullptr, 0);
}

Touch touchOf(const Region& region, Direction direction, StreamName::Kind kind) {
  Touch touch{region, Space::Pinned, direction, {}};
  // Each has a place of its own, so that no race is taken for a repeat.
  touch.operation.stack = new Stack(*Stacks::here());
  touch.operation.stream.kind = kind;
  return touch;
}

}  // namespace

std::vector<engine::Seen> engine::races() {
  static size_t skipped = 0;
  std::vector<Seen> all;
  for (const std::string& report : newRecords("report", skipped)) {
    const std::string host = report.substr(0, report.find('}'));
    const auto has = [&](const char* text) { return host.find(text) != std::string::npos; };
    const uintptr_t start = numberAfter(report, {R"("overlap":{"address":")"});
    all.push_back({has(R"("direction":"read")") ? Direction::Read : Direction::Write,
                   {start, start + numberAfter(report, {R"("overlap")", R"("size":)"})},
                   has(R"("stream")"),
                   static_cast<int>(numberAfter(host, {"thread T"})),
                   static_cast<uint32_t>(numberAfter(report, {R"(guards_test.cpp","line":)"}))});
  }
  return all;
}

std::string engine::gaps() {
  static size_t skipped = 0;
  std::string all;
  for (const std::string& gap : newRecords("gap", skipped)) all += gap;
  return all;
}

void engine::allocate(void* start, size_t size, bool registered, Space space) {
  startProcess();
  Allocation allocation{Range::of(start, size), space};
  allocation.registered = registered;
  Watcher::instance().allocated(allocation);
}

void engine::release(void* start, size_t size) {
  Watcher::instance().released({Range::of(start, size), Space::Pinned});
}

void engine::queue(const Region& region, Direction direction, Lane lane, StreamName::Kind kind) {
  const Unwatched call;
  const std::scoped_lock hold(detector);
  const Touch touch = touchOf(region, direction, kind);
  const Moment moment = clocks[lane].advance(lane);
  Watcher::instance().markOnLane(moment, clocks[lane], touch, *idOf(touch));
}

void engine::queue(HostFunction& function, Lane lane) {
  const Touch touch = touchOf({}, Direction::Read, StreamName::Kind::Created);
  const Moment moment = clocks[lane].advance(lane);
  Watcher::instance().expect(function, moment, clocks[lane], idOf(touch));
}

void engine::wait(Lane lane) {
  const Unwatched call;
  const std::scoped_lock hold(detector);
  Watcher::instance().willWait(clocks[lane]);
  Watcher::instance().acquire(clocks[lane]);
}

void engine::accessInCall(const Region& region, Direction direction) {
  const Unwatched call;
  const Touch touch = touchOf(region, direction, StreamName::Kind::None);
  Watcher::instance().markOnHost(touch, *idOf(touch));
}
