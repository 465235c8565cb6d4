// Takes some tags' bitmaps out of the table, as runs of bytes. It follows the launch in its stream.
#include "runtime/observer/table.h"

namespace {

using namespace cusan::observer;

/// Turns one slot's bits, in rising order, into few `Runs`.
class Writer {
 public:
  __device__ Writer(unsigned long long key, uint64_t pc, Harvest& harvest, Tally& tally)
      : shift_(2 * (key & 1)),
        chunk_((key >> 19) << (kChunkBits + shift_)),
        held_{0, pc, 0, 0, 0, static_cast<uint16_t>(key >> 3), static_cast<uint8_t>((key >> 1) & 3), true},
        harvest_(harvest),
        tally_(tally) {}

  __device__ void addWord(uint32_t index, uint32_t word) {
    while (word != 0) {
      const uint32_t first = __ffs(static_cast<int>(word)) - 1;
      const uint32_t rest = ~(word >> first);
      const uint32_t count = rest == 0 ? 32 : __ffs(static_cast<int>(rest)) - 1;
      const uint32_t bit = (index * 32) + first;
      if (bit != end_) {
        closeRun();
        begin_ = bit;
      }
      end_ = bit + count;
      word = first + count == 32 ? 0 : word & (0xFFFFFFFFU << (first + count));
    }
  }

  __device__ void finish() {
    closeRun();
    if (held_.count > 0) write();
  }

 private:
  __device__ void closeRun() {
    if (begin_ == end_) return;
    const uint64_t begin = chunk_ + (begin_ << shift_);
    const uint32_t size = (end_ - begin_) << shift_;
    const auto distance = static_cast<uint32_t>(begin - held_.begin);
    if (!held_.exact) {
      held_.size = distance + size;
    } else if (held_.size == size && (held_.count == 1 || distance == held_.count * held_.stride)) {
      if (held_.count++ == 1) held_.stride = distance;
    } else {
      // Each slot may yet need three more places: for what it holds, for all its rest, and for the spill.
      if (held_.count > 0) held_.exact = write() < Harvest::kCapacity - (3 * kSlots);
      held_.begin = begin;
      held_.size = size;
      held_.count = 1;
    }
  }

  __device__ uint32_t write() {
    const uint32_t index = atomicAdd(&tally_.runs, 1);
    harvest_.runs[index] = held_;
    return index;
  }

  uint32_t shift_;
  uint64_t chunk_;
  /// The open run, in bits.
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  Runs held_;
  Harvest& harvest_;
  Tally& tally_;
};

__device__ void emptySlot(Table& table, uint32_t slot, Writer writer) {
  auto* quads = reinterpret_cast<uint4*>(table.bits[slot]);
#pragma unroll 4
  for (uint32_t index = 0; index < kWords / 4; ++index) {
    const uint4 quad = quads[index];
    writer.addWord(4 * index, quad.x);
    writer.addWord((4 * index) + 1, quad.y);
    writer.addWord((4 * index) + 2, quad.z);
    writer.addWord((4 * index) + 3, quad.w);
  }
  writer.finish();
  for (uint32_t index = 0; index < kWords / 4; ++index) quads[index] = {};
  // Another launch may take the slot at once. One that then stops short of its own slot gets a second, which is fine.
  __threadfence();
  table.keys[slot] = 0;
}

__device__ void emptySpillSlot(Table& table, uint32_t slot, Harvest& harvest, Tally& tally) {
  const unsigned long long key = table.spillKeys[slot];
  const uint32_t first = (1U << kSpillBits) - table.spillDown[slot];
  const uint64_t begin = ((key >> 19) << kSpillBits) + first;
  harvest.runs[atomicAdd(&tally.runs, 1)] = {begin,
                                             0,
                                             table.spillUp[slot] - first,
                                             0,
                                             1,
                                             static_cast<uint16_t>(key >> 3),
                                             static_cast<uint8_t>((key >> 1) & 3),
                                             false};
  table.spillDown[slot] = table.spillUp[slot] = 0;
  __threadfence();
  table.spillKeys[slot] = 0;
}

}  // namespace

/// One thread for each slot, and so for each tag.
extern "C" __global__ void cusanHarvest(Table* table, Harvest* harvest, Tally* tally, uint32_t firstTag,
                                        uint32_t tags) {
  static_assert(kSlots == kTags);
  const uint32_t slot = (blockIdx.x * kHarvestThreads) + threadIdx.x;
  const unsigned long long key = table->keys[slot];
  const auto isWanted = [&](unsigned long long it) {
    return it != 0 && static_cast<uint16_t>(it >> 3) - firstTag < tags;
  };
  if (isWanted(key)) emptySlot(*table, slot, {key, table->pcs[slot], *harvest, *tally});
  if (isWanted(table->spillKeys[slot])) emptySpillSlot(*table, slot, *harvest, *tally);
  for (uint32_t flag = 0; flag < kFlags && slot - firstTag < tags; ++flag) {
    harvest->flags[slot][flag] = table->flags[slot][flag];
    table->flags[slot][flag] = 0;
  }
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x != 0 || atomicAdd(&tally->blocks, 1) != gridDim.x - 1) return;
  harvest->count = atomicExch(&tally->runs, 0);
  tally->blocks = 0;
  harvest->strayed = table->flags[kByGrid][kOverflowed];
  table->flags[kByGrid][kOverflowed] = 0;
  __threadfence_system();
  *static_cast<volatile uint32_t*>(&harvest->done) = 1;
}
