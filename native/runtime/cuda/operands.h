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
