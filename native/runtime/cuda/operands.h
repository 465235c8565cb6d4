// The regions that the many forms of copies and sets name.
#pragma once

#include "runtime/cuda/wrap.h"

namespace cusan {

struct Transfer {
  Operand to;
  Operand from;
};

inline Region rowsOf(const void* start, size_t pitch, size_t width, size_t height) {
  return Region(Range::of(start, width)).repeated(height, pitch);
}

Region boxOf(const cudaPitchedPtr& volume, const cudaPos& corner, const cudaExtent& extent);

/// A region of a `__device__` variable. Empty if the variable is not known.
Region partOf(const Context& cusan, const void* symbol, size_t offset, size_t size);

/// What CUDA says of a pointer.
Space spaceAt(const void* pointer);

Transfer transferOf(const Context& cusan, const Region& to, const Region& from, cudaMemcpyKind kind);
Transfer transferOf(const Context& cusan, const cudaMemcpy3DParms& copy);

inline Transfer transferOf(const Context& cusan, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return transferOf(cusan, Range::of(to, size), Range::of(from, size), kind);
}

}  // namespace cusan
