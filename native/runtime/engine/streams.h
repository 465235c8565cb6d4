// CUDA's stream handles, as lanes of the model.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "runtime/engine/operations.h"
#include "runtime/engine/order.h"

namespace cusan {

/// A cudaStream_t, which is the same value as the driver's CUstream.
enum class StreamHandle : uintptr_t { Legacy = 1, PerThread = 2 };  // NOLINT(performance-enum-size)

/// What the null handle means depends on how the caller was compiled.
constexpr StreamHandle streamHandle(uintptr_t raw, bool perThreadDefault) {
  if (raw != 0) return StreamHandle{raw};
  return perThreadDefault ? StreamHandle::PerThread : StreamHandle::Legacy;
}

struct Stream {
  Lane lane;
  StreamName name;
};

class Streams {
 public:
  explicit Streams(Order& order) : order_(order) {}

  void create(StreamHandle handle, LaneKind kind, Part part = nullptr);
  void destroy(StreamHandle handle);
  /// Closes the calling thread's per-thread streams. Their work stays pending.
  void endThread();
  /// A stream whose creation was not seen is taken as blocking, which orders the most.
  Stream find(StreamHandle handle);

  /// Those of the current device that any thread can name, and whose work the host has not waited for.
  [[nodiscard]] std::vector<std::pair<StreamHandle, Lane>> busy() const;

  /// The calling thread's device, which default streams and new streams belong to.
  static int& currentDevice();
  /// The stream in which the calling thread's call has captured something, until that has been given its handle.
  static std::optional<StreamHandle>& lastCaptured();

 private:
  /// The handle, and for default streams the device and the thread that tell them apart.
  using Key = std::tuple<StreamHandle, int, const void*>;
  static Key keyOf(StreamHandle handle);
  Stream open(StreamHandle handle, LaneKind kind, StreamName::Kind nameKind);

  Order& order_;
  std::map<Key, Stream> streams_;
  /// In order of creation. A stream that takes over a finished one's lane takes its number, which bounds their count.
  std::map<Lane, uint32_t> numbers_;
};

}  // namespace cusan
