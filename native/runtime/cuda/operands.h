// The regions that the many forms of copies and sets name.
#pragma once

#include "runtime/cuda/hook.h"

namespace cusan {

struct Transfer {
  Operand to;
  Operand from;
};

inline Range bytesAt(uintptr_t start, size_t size) { return {start, start + size}; }

inline Region rowsOf(uintptr_t start, size_t pitch, size_t width, size_t height) {
  return Region(bytesAt(start, width)).repeated(height, pitch);
}

/// Planes of rows.
struct Volume {
  uintptr_t start = 0;
  size_t pitch = 0;
  /// In each plane.
  size_t rows = 0;

  /// The first of each three is in bytes. Empty without a start, which is for CUDA to refuse.
  [[nodiscard]] Region box(std::array<size_t, 3> corner, std::array<size_t, 3> extent) const {
    if (start == 0) return {};
    const uintptr_t first = start + corner[0] + ((corner[1] + (corner[2] * rows)) * pitch);
    return rowsOf(first, pitch, extent[0], extent[1]).repeated(extent[2], pitch * rows);
  }
};

/// What the driver says of an address.
Space spaceAt(uintptr_t address);

inline Operand onDevice(const Region& region) { return {region, false}; }
inline Operand onHost(const Region& region) { return {region, true}; }
/// For a call that leaves it to the address.
Operand anywhere(Context& cusan, const Region& region);

Transfer transferOf(Context& cusan, const CUDA_MEMCPY2D& copy);
Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D& copy);
Transfer transferOf(Context& cusan, const CUDA_MEMCPY3D_PEER& copy);

}  // namespace cusan
