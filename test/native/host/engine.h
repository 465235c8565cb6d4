// Takes the engine's place before a watcher: streams with nothing between them. Reads back the records.
#pragma once

#include <string>
#include <vector>

#include "runtime/host/watcher.h"

namespace engine {

struct Seen {
  cusan::Direction direction;
  cusan::Range overlap;
  bool hostFunction;
  int thread;
  /// The innermost of the test's own lines on the host's side.
  uint32_t line;
};

/// Each returns what has come since it was last asked.
std::vector<Seen> races();
std::string gaps();

void allocate(void* start, size_t size, bool registered, cusan::Space space = cusan::Space::Pinned);
void release(void* start, size_t size);
void queue(const cusan::Region& region, cusan::Direction direction, cusan::Lane lane = 0,
           cusan::StreamName::Kind kind = cusan::StreamName::Kind::Created);
void queue(cusan::HostFunction& function, cusan::Lane lane);
void wait(cusan::Lane lane = 0);
void accessInCall(const cusan::Region& region, cusan::Direction direction);

}  // namespace engine
