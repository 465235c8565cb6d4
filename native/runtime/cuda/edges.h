// What the driver says of a graph's edges, beside their ends.
#pragma once

#include <array>
#include <vector>

#include "runtime/engine/graphs.h"

namespace cusan {

/// A CUgraphEdgeData, which headers before CUDA 12.3 lack.
struct EdgeData {
  uint8_t fromPort;
  uint8_t toPort;
  uint8_t type;
  std::array<uint8_t, 5> reserved;
};

inline Edge edgeOf(EdgeData data) {
  constexpr uint8_t kProgrammatic = 1;
  if (data.fromPort == 0) return Edge::Full;
  return data.type == kProgrammatic ? Edge::Programmatic : Edge::AfterStart;
}

/// None if `data` is null, which makes them all full.
inline std::vector<Edge> edgesOf(const EdgeData* data, size_t count) {
  std::vector<Edge> edges;
  for (size_t i = 0; data != nullptr && i < count; ++i) edges.push_back(edgeOf(data[i]));
  return edges;
}

}  // namespace cusan
