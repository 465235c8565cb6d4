#include "runtime/report/advice.h"

#include <algorithm>
#include <atomic>

#include "runtime/report/modules.h"

namespace cusan {
namespace {

std::atomic<bool> usesTorch;

enum class Dialect : uint8_t { Cuda, Torch, Python };

Dialect dialectOf(const Race& race) {
  const auto scripted = [](const RaceSide& side) { return side.operation && side.operation->stack->script != nullptr; };
  if (!scripted(race.current) && !scripted(race.previous)) return Dialect::Cuda;
  // With CUDA's own pool, it tells of no tensor.
  const auto inTorch = [](uintptr_t pc) { return moduleOf(pc).name().starts_with("libc10"); };
  const auto calledByTorch = [&](const RaceSide& side) {
    return side.operation && std::ranges::any_of(side.operation->stack->pcs, inTorch);
  };
  return usesTorch || calledByTorch(race.current) || calledByTorch(race.previous) ? Dialect::Torch : Dialect::Python;
}

bool inOneGraph(const RaceSide& one, const RaceSide& other) {
  if (one.operation == nullptr || other.operation == nullptr) return false;
  return one.operation->graph != 0 && one.operation->graph == other.operation->graph &&
         one.operation->stream == other.operation->stream;
}

bool isRequest(const RaceSide& side) {
  return side.operation != nullptr && side.operation->stream.kind == StreamName::Kind::Request;
}

bool frees(const RaceSide& side) {
  return side.operation != nullptr && std::string_view(side.operation->name) == "cuMemFreeAsync";
}

bool inWorkspace(const RaceSide& side) {
  return side.operation != nullptr && std::string_view(side.operation->name) == kWorkspaceUse;
}

bool seemsToBlock(const Operation& operation) {
  const std::string_view name = operation.name;
  return name.starts_with("cuMem") && name.find("Async") == std::string_view::npos;
}

void adviseHost(Words& hint, Dialect dialect, const Words& earlier) {
  hint << "Wait for the earlier work (" << earlier << ") before this access, with ";
  if (dialect == Dialect::Cuda) hint << "cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize.";
  if (dialect == Dialect::Python) hint << "stream.synchronize() or event.synchronize().";
  if (dialect == Dialect::Torch) hint << "stream.synchronize(), event.synchronize() or torch.cuda.synchronize().";
}

void adviseStreams(Words& hint, Dialect dialect, const Words& earlier, const Words& later) {
  if (dialect == Dialect::Cuda) {
    hint << "Call cudaEventRecord after the earlier work (" << earlier << ") and cudaStreamWaitEvent before the later ("
         << later << "), or queue both on one stream.";
    return;
  }
  hint << "Make the later work's stream (" << later << ") wait for the earlier's (" << earlier << "): call "
       << (dialect == Dialect::Torch ? "later.wait_stream(earlier)" : "later.wait_event(earlier.record())")
       << " between the two, or queue both on one stream.";
}

}  // namespace

void adviseForTorch() { usesTorch.store(true, std::memory_order_relaxed); }

void advise(Report& report, const Race& race) {
  Words& hint = report.hint;
  const Words& later = report.accesses[0].stream;
  const Words& earlier = report.accesses[1].stream;
  const Dialect dialect = dialectOf(race);
  const Operation* previous = race.previous.operation;
  if (race.likelyOrdered || (previous != nullptr && previous->oftenWaits)) {
    hint << "An asynchronous copy to pageable memory, or cudaMemset of managed memory, may have finished when it "
         << "returns, but that is not guaranteed. ";
  }
  if (previous != nullptr && !later.empty() && seemsToBlock(*previous)) {
    hint << "A set, or a copy from pageable memory or within the device, may still be running when its call returns, "
         << "Async or not. ";
  }
  if (race.awaitedElsewhere) hint << "Another thread waits for the earlier work, but this one does not wait for that. ";
  if (race.reusedMemory && !later.empty()) {
    hint << "The earlier work (" << earlier << ") used a tensor that has since been freed, and its memory was given to "
         << "this one. Call tensor.record_stream(stream) before the tensor is freed, or wait for that stream first.";
  } else if (dialect == Dialect::Torch && frees(race.current)) {
    hint << "A tensor is freed in the stream that made it (" << later << ") while the earlier work (" << earlier
         << ") may still use it. Call tensor.record_stream(stream) before it is freed, or wait for that stream first.";
  } else if (inWorkspace(race.current) && inWorkspace(race.previous)) {
    hint << "Two matrix products that may run at once share one workspace. "
         << (dialect == Dialect::Torch ? "PyTorch keeps one for each stream, and a graph keeps that of its capture: "
                                         "capture each graph with torch.cuda.graph(graph, stream=its_own)."
                                       : "Give each stream, and each graph, its own.");
  } else if (inOneGraph(race.current, race.previous)) {
    hint << "Make one of the two nodes depend on the other: "
         << (dialect == Dialect::Cuda ? "with cudaGraphAddDependencies, or during capture with cudaEventRecord and "
                                        "cudaStreamWaitEvent."
                                      : "during the capture, let the later one's stream wait for the earlier's.");
  } else if (earlier.empty() && race.current.hostFunction) {
    hint << "Make the other access before the host function is queued, or after waiting for it (" << later
         << ") with cudaStreamSynchronize.";
  } else if (earlier.empty()) {
    hint << "Make the thread that queues this work wait for the other thread's access first.";
  } else if (isRequest(race.previous)) {
    hint << "Complete the request with MPI_Wait, or an MPI_Test that succeeds, before this access.";
  } else if (later.empty() || isRequest(race.current)) {
    adviseHost(hint, dialect, earlier);
  } else {
    adviseStreams(hint, dialect, earlier, later);
  }
}

}  // namespace cusan
