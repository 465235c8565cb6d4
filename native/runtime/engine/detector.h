// The stream detector: takes what the program asked of CUDA, in no API's terms, and drives the model,
// ThreadSanitizer's shadow and the reports. Its methods are in detector.cpp and detector_*.cpp, by the headings below.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "runtime/engine/allocations.h"
#include "runtime/engine/graphs.h"
#include "runtime/kernels/kernels.h"
#include "runtime/engine/access_map.h"
#include "runtime/engine/operations.h"
#include "runtime/engine/streams.h"
#include "runtime/host/tsan/shadow.h"

namespace cusan {

/// The program's call that a piece of work came from.
struct Origin {
  const char* call;
  /// The frame of the function that intercepted it.
  const void* frame;
};

/// One side of a copy. It is empty for device memory that has no address, such as a CUDA array.
struct Operand {
  Region region;
  /// What the call says of it. Matters only for memory that no known allocation holds.
  bool onHost;
};

/// Memory that a call outside CUDA uses. What no known allocation holds is taken as pageable.
struct Buffer {
  Region region;
  Direction direction;
};

enum class Blocking : uint8_t { No, Yes };

/// Within a capture, whether an event's record or wait is a node of the graph, rather than an edge.
enum class External : uint8_t { No, Yes };

/// Reached through a `Call`, which holds the lock.
class Detector {
 public:
  static Detector& instance();

  Streams& streams() { return streams_; }
  Kernels& kernels() { return kernels_; }
  Variables& variables() { return variables_; }
  Allocations& allocations() { return allocations_; }
  Graphs& graphs() { return graphs_; }
  Shadow& shadow() { return shadow_; }
  [[nodiscard]] const Operations& operations() const { return operations_; }

  // Work. A method that returns it only describes it, for a stream or a graph to take.

  Work kernelWork(Origin origin, const Launch& launch);
  Work hostWork(Origin origin, HostFunction& function);
  /// Runs the work, or adds it to the graph that the stream is being captured into.
  void enqueue(StreamHandle handle, Work work);
  /// Work whose accesses are unknown. It still takes its place in the order.
  void enqueueUnchecked(StreamHandle stream) { enqueue(stream, {}); }
  void launch(Origin origin, StreamHandle stream, const Launch& launch);
  void launchGraph(Handle executable, StreamHandle handle);

  /// Accesses, to any memory, that are over when the call returns, as those of MPI_Send are.
  void hostAccesses(Origin origin, std::span<const Buffer> buffers);
  /// Accesses on a timeline of their own, as those of MPI_Isend are. Nothing but `finishRequest` waits for them.
  Lane beginRequest(Origin origin, std::span<const Buffer> buffers);
  void finishRequest(Lane request);

  // Memory.

  void allocate(Origin origin, Range range, Space space);
  /// In stream order, allocating and freeing count as writes, so every use must lie between them.
  Work allocationWork(Origin origin, Range range, Space space);
  Work releaseWork(Origin origin, const void* start);
  void releaseInOrder(Origin origin, StreamHandle stream, const void* start);
  /// As cudaFree does: waits for the device, unless the memory is from a pool. Returns whether it waited.
  bool free(Origin origin, const void* start);
  void release(const void* start);
  /// Forgets all that is known of memory, whose addresses may now be used again.
  void releaseAll();

  Work copyWork(Origin origin, const Operand& to, const Operand& from);
  Work setWork(Origin origin, const Region& region);
  void copy(Origin origin, StreamHandle stream, const Operand& to, const Operand& from, Blocking blocking);
  void set(Origin origin, StreamHandle stream, const Region& region, Blocking blocking);

  // Waiting.

  void recordEvent(Handle event, StreamHandle stream, External external = External::No);
  void destroyEvent(Handle event) { events_.erase(event); }
  void streamWaitsForEvent(StreamHandle stream, Handle event, External external = External::No);
  /// Puts `work` after all that is queued on `devices`, and before all that will be.
  void serialize(StreamHandle stream, Work work, std::span<const int> devices);

  void hostWaitsForEvent(Handle event);
  void hostWaitsForStream(StreamHandle stream);
  /// Without a device, for all of them.
  void hostWaitsForDevice(std::optional<int> device) { hostWaits(order_.queuedOn(device)); }

  /// Takes all pending work as finished, since the call may have waited for it, and says so.
  void notUnderstood(const char* call);

 private:
  Detector() = default;

  Operation operationAt(Origin origin) { return {stacks_.above(origin.frame), origin.call, 0, {}}; }
  /// Nothing for device memory whose allocation was not seen, as its release would not be seen either.
  [[nodiscard]] std::optional<Space> spaceOf(const Operand& operand) const;
  void forget(Range range);

  /// What the host has waited for, and what a host function may have told it is over. The latter stays out of the
  /// order: ThreadSanitizer sees for itself whether the function told anyone.
  const VectorClock& over();
  void run(Work& work, Stream stream, uint32_t graph);
  void runNodes(Executable& executable, Stream stream);
  Lane branchFor(Executable& executable, Stream stream, const VectorClock& after);
  Lane openRequest(Origin origin, std::span<const Buffer> buffers, StreamName name);
  void check(const Touch& touch, Moment moment);
  void track(const Touch& touch, Moment moment, uint32_t id);
  void hostWaits(const VectorClock& clock);
  void noteOnce(const std::string& text);

  Order order_;
  VectorClock over_;
  AccessMap accesses_;
  Shadow shadow_;
  Streams streams_{order_};
  Graphs graphs_{order_};
  Kernels kernels_;
  Allocations allocations_;
  Variables variables_{allocations_};
  Operations operations_;
  Stacks stacks_;
  std::map<Handle, VectorClock> events_;
  /// Pooled allocations by their start, from cudaFreeAsync until the host has waited for it.
  std::map<uintptr_t, Moment> freed_;
  std::set<std::pair<const Stack*, const Stack*>> reported_;
  std::set<std::string> noted_;
};

}  // namespace cusan
