// Copies and sets.
#include "runtime/cuda/arrays.h"
#include "runtime/cuda/waits.h"
#include "runtime/libraries/library_call.h"

namespace cusan {
namespace {

/// Makes the call. `describe` gives its work, for which a library's operands stand within that library.
void queue(Context& cusan, CUstream stream, Awaits awaits, auto describe) {
  const StreamHandle handle = cusan.stream(stream);
  if (awaits != Awaits::Nothing && cusan->capturing(handle)) awaits = Awaits::Nothing;
  const bool waits = awaits >= Awaits::EarlierWork;
  const VectorClock ahead = waits ? cusan->aheadIn(handle) : VectorClock();
  if (!cusan.forward()) return;
  if (waits) holdBack(cusan, ahead);
  LibraryCall* library = LibraryCall::current();
  Work work = library != nullptr ? library->innerWork(cusan.call.detector(), handle) : describe();
  cusan->transfer(handle, std::move(work), awaits, ahead);
}

void queue(Context& cusan, const Transfer& transfer, CUstream stream, Blocking blocking) {
  const Operand& to = transfer.to;
  const Operand& from = transfer.from;
  if (to.region.size() == 0 && from.region.size() == 0) return void(cusan.forward());
  Awaits awaits = cusan->awaitedByCopy(to, from, blocking);
  // A library knows that the driver finishes a copy to pageable memory before it returns.
  if (awaits == Awaits::Perhaps && LibraryCall::current() != nullptr) awaits = Awaits::OwnWork;
  queue(cusan, stream, awaits, [&] { return cusan->copyWork(cusan.origin, to, from); });
}

void queue(Context& cusan, const Region& region, CUstream stream, Blocking blocking) {
  if (region.size() == 0) return void(cusan.forward());
  queue(cusan, stream, cusan->awaitedBySet(region, blocking), [&] { return cusan->setWork(cusan.origin, region); });
}

/// Null is for CUDA to refuse.
Transfer transferAt(Context& cusan, const auto* copy) {
  return copy != nullptr ? transferOf(cusan, *copy) : Transfer{};
}

/// Without a stream, a peer copy does not hold up the host, but all work on both devices and the current one.
void serialize(Context& cusan, const Transfer& transfer, CUcontext to, CUcontext from) {
  cusan.call.unlock();
  const std::array devices{deviceOf(to), deviceOf(from), Streams::currentDevice()};
  cusan->serialize(cusan.stream(), cusan->copyWork(cusan.origin, transfer.to, transfer.from), devices);
}

Transfer withinDevices(Word to, Word from, size_t size) {
  return {onDevice(bytesAt(to, size)), onDevice(bytesAt(from, size))};
}

/// Of an array of one dimension.
Operand inArray(Context& cusan, CUarray array, size_t offset, size_t size) {
  return onDevice(arrayOf(cusan, array).volume.box({offset, 0, 0}, {size, 1, 1}));
}

// The batches' own types, which toolkits before 12.8 lack.
constexpr int kSourceReadDuringCall = 2;
struct BatchAttributes {
  int sourceOrder;
  std::array<int, 5> hintsAndFlags;
};
struct BatchSide {
  static constexpr int kPointer = 1;
  int type;
  /// A pointer or an array.
  Word start;
  /// In elements: for a pointer, the length of a row and the height of a layer, and for an array, the box's corner.
  std::array<size_t, 3> place;
};
struct BatchBox {
  BatchSide from;
  BatchSide to;
  std::array<size_t, 3> extent;
  int sourceOrder;
};

/// Unlike other copies, a batch may read even pageable memory after the call has returned.
void addToBatch(Context& cusan, Work& batch, const Region& to, const Region& from, int sourceOrder) {
  const Transfer transfer{anywhere(cusan, to), anywhere(cusan, from)};
  for (Touch& touch : cusan->copyWork(cusan.origin, transfer.to, transfer.from).touches) {
    touch.duringCall = touch.direction == Direction::Read && sourceOrder == kSourceReadDuringCall;
    // What the call itself reads of the device is read in order with the stream's earlier work.
    if (touch.space == Space::Device) touch.duringCall = false;
    batch.touches.push_back(std::move(touch));
  }
}

void copyBatch(Context& cusan, CUstream stream) {
  const auto& [to, from, sizes, count, attributes, firsts, kinds, w7, w8, w9, w10, w11, w12, w13] = cusan.arguments;
  const auto at = [](Word array, size_t index) { return hooks::as<const Word*>(array)[index]; };
  Work batch;
  for (size_t index = 0, kind = 0; index < count; ++index) {
    while (kind + 1 < kinds && at(firsts, kind + 1) <= index) ++kind;
    const int order = kinds > 0 ? hooks::as<const BatchAttributes*>(attributes)[kind].sourceOrder : 0;
    addToBatch(cusan, batch, bytesAt(at(to, index), at(sizes, index)), bytesAt(at(from, index), at(sizes, index)),
               order);
  }
  cusan->enqueue(cusan.stream(stream), std::move(batch));
}

/// An element of a format that has no size counts as a byte. That may be too small, but never too large.
void copyBoxes(Context& cusan, std::span<const BatchBox> boxes, CUstream stream) {
  Work batch;
  for (const BatchBox& box : boxes) {
    const auto arrayAt = [&](const BatchSide& side) {
      return side.type == BatchSide::kPointer ? Array() : arrayOf(cusan, hooks::as<CUarray>(side.start));
    };
    const size_t element = std::max({arrayAt(box.to).element, arrayAt(box.from).element, size_t{1}});
    const auto regionOf = [&](const BatchSide& side) {
      const auto [width, height, depth] = box.extent;
      const auto [x, y, z] = side.place;
      const std::array extent{width * element, height, depth};
      if (side.type != BatchSide::kPointer) return arrayAt(side).volume.box({x * element, y, z}, extent);
      return Volume{side.start, (x != 0 ? x : width) * element, y != 0 ? y : height}.box({}, extent);
    };
    addToBatch(cusan, batch, regionOf(box.to), regionOf(box.from), box.sourceOrder);
  }
  cusan->enqueue(cusan.stream(stream), std::move(batch));
}

}  // namespace

// clang-format off
/// A call and its `Async` form, which takes a stream too. `what` is a `Transfer`, or the `Region` of a set.
#define CUSAN_BOTH_FORMS(name, version, asyncVersion, parameters, ...)                                      \
  CUSAN_AROUND(PTDS, name##version, parameters, queue(cusan, __VA_ARGS__, nullptr, Blocking::Yes))          \
  CUSAN_AROUND(PTSZ, name##Async##asyncVersion, (CUSAN_UNWRAP parameters, CUstream stream),                 \
               queue(cusan, __VA_ARGS__, stream, Blocking::No))

CUSAN_BOTH_FORMS(cuMemcpy, , , (Word to, Word from, size_t size),
                 Transfer{anywhere(cusan, bytesAt(to, size)), anywhere(cusan, bytesAt(from, size))})
CUSAN_BOTH_FORMS(cuMemcpyHtoD, _v2, _v2, (Word to, Word from, size_t size),
                 Transfer{onDevice(bytesAt(to, size)), onHost(bytesAt(from, size))})
CUSAN_BOTH_FORMS(cuMemcpyDtoH, _v2, _v2, (Word to, Word from, size_t size),
                 Transfer{onHost(bytesAt(to, size)), onDevice(bytesAt(from, size))})
CUSAN_BOTH_FORMS(cuMemcpyDtoD, _v2, _v2, (Word to, Word from, size_t size), withinDevices(to, from, size))
CUSAN_BOTH_FORMS(cuMemcpy2D, _v2, _v2, (const CUDA_MEMCPY2D* copy), transferAt(cusan, copy))
CUSAN_BOTH_FORMS(cuMemcpy3D, _v2, _v2, (const CUDA_MEMCPY3D* copy), transferAt(cusan, copy))
CUSAN_AROUND(PTDS, cuMemcpy2DUnaligned_v2, (const CUDA_MEMCPY2D* copy),
             queue(cusan, transferAt(cusan, copy), nullptr, Blocking::Yes))

CUSAN_BOTH_FORMS(cuMemcpyHtoA, _v2, _v2, (CUarray to, size_t offset, Word from, size_t size),
                 Transfer{inArray(cusan, to, offset, size), onHost(bytesAt(from, size))})
CUSAN_BOTH_FORMS(cuMemcpyAtoH, _v2, _v2, (Word to, CUarray from, size_t offset, size_t size),
                 Transfer{onHost(bytesAt(to, size)), inArray(cusan, from, offset, size)})
CUSAN_AROUND(PTDS, cuMemcpyDtoA_v2, (CUarray to, size_t offset, Word from, size_t size),
             queue(cusan, Transfer{inArray(cusan, to, offset, size), onDevice(bytesAt(from, size))}, nullptr, Blocking::Yes))
CUSAN_AROUND(PTDS, cuMemcpyAtoD_v2, (Word to, CUarray from, size_t offset, size_t size),
             queue(cusan, Transfer{onDevice(bytesAt(to, size)), inArray(cusan, from, offset, size)}, nullptr, Blocking::Yes))
CUSAN_AROUND(PTDS, cuMemcpyAtoA_v2, (CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t size),
             queue(cusan, Transfer{inArray(cusan, to, toOffset, size), inArray(cusan, from, fromOffset, size)}, nullptr, Blocking::Yes))

CUSAN_AFTER(PTDS, cuMemcpyPeer, (Word to, CUcontext target, Word from, CUcontext source, size_t size),
            serialize(cusan, withinDevices(to, from, size), target, source))
CUSAN_AROUND(PTSZ, cuMemcpyPeerAsync, (Word to, Word, Word from, Word, size_t size, CUstream stream),
             queue(cusan, withinDevices(to, from, size), stream, Blocking::No))
CUSAN_AFTER(PTDS, cuMemcpy3DPeer, (const CUDA_MEMCPY3D_PEER* copy),
            serialize(cusan, transferAt(cusan, copy), copy->dstContext, copy->srcContext))
CUSAN_AROUND(PTSZ, cuMemcpy3DPeerAsync, (const CUDA_MEMCPY3D_PEER* copy, CUstream stream),
             queue(cusan, transferAt(cusan, copy), stream, Blocking::No))

CUSAN_AFTER(PTSZ, cuMemcpyBatchAsync, (Word, Word, Word, Word, Word, Word, Word, Word, CUstream stream),
            copyBatch(cusan, stream))
CUSAN_AFTER(PTSZ, cuMemcpyBatchAsync_v2, (Word, Word, Word, Word, Word, Word, Word, CUstream stream),
            copyBatch(cusan, stream))
CUSAN_AFTER(PTSZ, cuMemcpy3DBatchAsync, (size_t count, const BatchBox* boxes, Word, Word, CUstream stream),
            copyBoxes(cusan, {boxes, count}, stream))
CUSAN_AFTER(PTSZ, cuMemcpy3DBatchAsync_v2, (size_t count, const BatchBox* boxes, Word, CUstream stream),
            copyBoxes(cusan, {boxes, count}, stream))

#define CUSAN_SETS(bits)                                                                                    \
  CUSAN_BOTH_FORMS(cuMemsetD##bits, _v2, , (Word start, Word, size_t count),                                \
                   Region(bytesAt(start, count * ((bits) / 8))))                                            \
  CUSAN_BOTH_FORMS(cuMemsetD2D##bits, _v2, , (Word start, size_t pitch, Word, size_t width, size_t height), \
                   rowsOf(start, pitch, width * ((bits) / 8), height))
CUSAN_SETS(8)
CUSAN_SETS(16)
CUSAN_SETS(32)
// clang-format on

}  // namespace cusan
