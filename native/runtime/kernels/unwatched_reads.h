// No patch sees a read of `__constant__` memory or through a texture. But a kernel's code says where it may read.
#pragma once

#include <string>

#include "runtime/kernels/launch.h"

namespace cusan {

class Call;

struct UnwatchedRead {
  enum class Source : uint8_t {
    Constant,
    /// The one whose handle is in `bytes` of a parameter.
    Texture,
    /// Its handle comes from memory, or through a call.
    AnyTexture,
    /// There is no PTX to tell.
    TextureOfAnyArgument,
  };

  Source source;
  /// Its mangled name.
  std::string variable{};
  uint32_t parameter = 0;
  /// From the start of the variable or the parameter. They may reach past its end.
  Range bytes{};
  /// No thread writes global memory without having read some of it.
  bool precedesWrites = false;
};

// The detector's lock guards the textures. Those of CUDA arrays have no region.
void addTexture(uint64_t handle, const Region& region);
void removeTexture(uint64_t handle);

/// Bounds for them, as the launch's arguments and the current device place them.
Touches placeUnwatchedReads(Call& call, const KernelLaunch& launch);
/// Adds those to what the launch was seen or is expected to touch, whose operation that is.
void addUnwatchedReads(Touches& touches, const KernelLaunch& launch, const Operation& operation);

}  // namespace cusan
