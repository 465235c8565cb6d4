// The stream detector: takes what the program asked of CUDA, in no API's terms, and drives the order, the judge and
// the watcher of host code. Its methods are in detector.cpp and detector_*.cpp, by the headings below.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>

#include "runtime/engine/graphs.h"
#include "runtime/engine/judge.h"
#include "runtime/engine/streams.h"
#include "runtime/host/watcher.h"

namespace cusan {

/// The program's call that a piece of work came from.
struct Origin {
  const char* call;
};

/// One side of a copy.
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

/// What has finished when a copy or a set returns.
enum class Awaits : uint8_t {
  Nothing,
  /// Nothing for sure, though the call tends to wait for its own work.
  Perhaps,
  EarlierWork,
  OwnWork,
};

/// Within a capture, whether an event's record or wait is a node of the graph, rather than an edge.
enum class External : uint8_t { No, Yes };

/// Reached through a `Call`, which holds the lock.
class Detector {
 public:
  static Detector& instance();

  Streams& streams() { return streams_; }
  Allocations& allocations() { return allocations_; }
  Graphs& graphs() { return graphs_; }
  Judge& judge() { return judge_; }
  /// Whose call it is that has the lock.
  void serve(HostClocks::Caller* caller) { order_.hosts().serve(caller); }
  [[nodiscard]] const Operations& operations() const { return operations_; }

  // Work. A method that returns it only describes it, for a stream or a graph to take.

  static Operation operationAt(Origin origin) { return {.stack = Stacks::here(), .name = origin.call}; }
  static Work hostWork(Origin origin, HostFunction& function);
  /// Runs the work, or adds it to the graph that the stream is being captured into.
  void enqueue(StreamHandle handle, Work work);
  bool capturing(StreamHandle stream) { return graphs_.capturing(streams_.find(stream).lane); }
  /// For a call that returns once its work is over. `ahead` is what `aheadIn` gave before the call: what other threads
  /// have queued since may come after the work, and is not waited for.
  void enqueueAndWait(StreamHandle handle, Work work, const VectorClock& ahead);
  /// The latest place that anything has taken in the stream.
  Moment lastOn(StreamHandle handle) {
    const Lane lane = streams_.find(handle).lane;
    return {lane, order_.clockOf(lane).at(lane)};
  }
  /// Where work would stand that was queued now. Valid until the next change.
  Standing nextOn(StreamHandle handle);

  /// Puts a graph's nodes in the order, and readies its host functions. `checkGraph` must follow.
  /// For one that is not trusted, `bounds` stand for what it may do to memory that the host can reach.
  void placeGraph(Executable* executable, StreamHandle handle, Touches bounds = {});
  /// Checks the accesses that the nodes have now, where `placeGraph` put them.
  void checkGraph(Executable& executable, StreamHandle handle);

  /// Before that, shows the watcher alone a provisional access of one node.
  void guard(Touch touch, const Executable& executable, StreamHandle handle);

  /// Accesses, to any memory, that are over when the call returns, as those of MPI_Send are.
  void hostAccesses(Origin origin, std::span<const Buffer> buffers);
  /// Accesses on a timeline of their own, as those of MPI_Isend are. Nothing but `finishRequest` waits for them.
  Lane beginRequest(Origin origin, std::span<const Buffer> buffers);
  void finishRequest(Lane request);

  // Memory.

  void allocate(Allocation allocation);
  /// Its memory's pending accesses stay: a pool that is not CUDA's orders nothing.
  void allocateTensor(Range range, const Stack* stack);
  /// In stream order, allocating and freeing count as writes, so every use must lie between them.
  Work allocationWork(Origin origin, Range range, Space space);
  Work releaseWork(Origin origin, uintptr_t start);
  void releaseInOrder(Origin origin, StreamHandle stream, uintptr_t start);
  /// Before cudaFree. Returns the work that the call waits for: the device's, unless the memory is from a pool.
  VectorClock free(Origin origin, uintptr_t start);
  void release(uintptr_t start);
  /// Forgets the memory that a reset of the device frees.
  void releaseAllOn(int device);

  Work copyWork(Origin origin, const Operand& to, const Operand& from);
  Work setWork(Origin origin, const Region& region);
  [[nodiscard]] Awaits awaitedByCopy(const Operand& to, const Operand& from, Blocking blocking) const;
  [[nodiscard]] Awaits awaitedBySet(const Region& region, Blocking blocking) const;
  /// A copy or a set whose call has returned. `ahead` is as above, and matters only if the call waits.
  void transfer(StreamHandle stream, Work work, Awaits awaits, const VectorClock& ahead);
  [[nodiscard]] Space spaceOf(const Operand& operand) const;

  // Waiting.

  void recordEvent(Handle event, StreamHandle stream, External external = External::No);
  void recordEventAfterDevice(Handle event, int device, Part part) { events_[event] = order_.queuedOn(device, part); }
  /// Another process has the event too, and may wait for it.
  void shareEvent(Handle event);
  void destroyEvent(Handle event);
  void streamWaitsForEvent(StreamHandle stream, Handle event, External external = External::No);
  void deviceWaitsForEvent(int device, Handle event, Part part = nullptr) {
    order_.deviceWaits(device, events_[event], part);
  }
  /// Puts `work` after all that is queued on `devices`, and before all that will be.
  void serialize(StreamHandle stream, Work work, std::span<const int> devices);

  /// The stream writes a value, which another may wait for.
  void writeValue(Origin origin, StreamHandle stream, Range word, uint64_t value);
  /// The stream waits until `satisfies` the word's value. With `rising`, the values only grow.
  void waitForValue(Origin origin, StreamHandle stream, uintptr_t address, bool rising, auto satisfies);

  // What a wait or a query is for. It is taken before the call: another thread may queue more work meanwhile.
  VectorClock workBefore(Handle event) { return events_[event]; }
  VectorClock workIn(StreamHandle stream) { return order_.awaitedIn(streams_.find(stream).lane); }
  VectorClock aheadIn(StreamHandle stream) { return order_.aheadIn(streams_.find(stream).lane); }
  [[nodiscard]] bool isFinished(const VectorClock& work) const { return order_.finished().covers(work); }
  [[nodiscard]] VectorClock workOn(int device) const { return order_.queuedOn(device); }

  /// The caller is about to block, which is the cheapest time for the watcher to get ready for the end of the wait.
  void willWait(const VectorClock& work) { watcher_.willWait(work); }
  void hostWaits(const VectorClock& clock);
  void hostWaitsForDevice(int device) { hostWaits(workOn(device)); }
  /// A framework has found the work done, and tells the program nothing.
  void frameworkSees(const VectorClock& work) { judge_.overForReuse(work); }
  /// The same for its pool of pinned memory, which does not say what it hands out.
  void pinnedPoolSees(const VectorClock& work) {
    judge_.overForPinned(work);
    watcher_.acquire(work);
  }

  /// Keeps `text` for as long as the process lasts, and writes it as a note the first time.
  const char* noteOnce(const std::string& text);

 private:
  struct Written {
    uint64_t value;
    VectorClock clock;
  };

  Detector() = default;

  void forget(Range range);
  /// What the calling thread knows to be finished, and what a host function may have told it is over. The latter stays
  /// out of the order: the watcher sees for itself whether the function told anyone.
  const VectorClock& over();
  Moment place(const Work& work, Stream stream, uint32_t graph);
  void check(Work& work, const Standing& standing, StreamName stream, uint32_t graph);
  void check(const Touch& touch, const Standing& standing);
  void placeNodes(Executable& executable, Stream stream);
  Lane branchFor(Executable& executable, Stream stream, const VectorClock& after);
  Lane openRequest(Origin origin, std::span<const Buffer> buffers, StreamName name);
  /// Other work overwrites the region, so what streams wrote to its words ends no wait any more.
  void forgetValues(const Region& region);
  void waitForWritten(Origin origin, StreamHandle stream, const Written* written);

  Order order_;
  VectorClock over_;
  VectorClock seenByFunctions_;
  Watcher& watcher_ = Watcher::instance();
  Streams streams_{order_};
  Graphs graphs_{order_};
  Allocations allocations_;
  Operations operations_;
  Judge judge_{allocations_, operations_};
  std::map<Handle, VectorClock> events_;
  std::set<Handle> sharedEvents_;
  /// By address, oldest first.
  std::map<uintptr_t, std::deque<Written>> written_;
  /// Pooled allocations by their start, from cudaFreeAsync until the host has waited for it.
  std::map<uintptr_t, Moment> freed_;
  std::set<std::string> noted_;
};

void Detector::waitForValue(Origin origin, StreamHandle stream, uintptr_t address, bool rising, auto satisfies) {
  const Written* found = nullptr;
  if (const auto it = written_.find(address); it != written_.end()) {
    // The wait may end with the first of the writes that have satisfied it ever since.
    for (auto write = it->second.rbegin(); write != it->second.rend() && satisfies(write->value); ++write) {
      found = &*write;
      if (!rising) break;
    }
  }
  waitForWritten(origin, stream, found);
}

}  // namespace cusan
