// Asynchronous copies, and the groups that they are waited for in.
#include <algorithm>
#include <charconv>

#include "runtime/ptx/reader.h"

namespace cusan::ptx {

using device::kindOf;
using device::Queue;
using device::Strength;
using device::Sync;

bool Reader::readAsynchronous() {
  if (it_.has({"prefetch"})) return true;
  const bool isBulk = it_.has({"bulk"});
  if (it_.addresses().empty()) {
    return readGroupOperation(!isBulk ? Queue::Copies : it_.has({"read"}) ? Queue::BulkReads : Queue::BulkWrites);
  }
  if (isBulk) return readBulkCopy();
  return it_.has({"mbarrier"}) ? addStep(device::BarrierStep::CopiesArrive) : readSmallCopy();
}

bool Reader::readGroupOperation(Queue queue) {
  if (it_.has({"commit_group", "wait_all"})) addSync(Sync::Commit, {number(queue)});
  if (it_.has({"wait_all"})) addSync(Sync::WaitForGroups, {number(queue), "0"});
  if (!it_.has({"wait_group"})) return true;
  // A warp waits for its products as one.
  return addSync(Sync::WaitForGroups, {number(queue), operand(0)}) &&
         (queue != Queue::Matrix || addSync(Sync::WarpBarrier, {number(UINT32_MAX)}));
}

bool Reader::readSmallCopy() {
  const bool isHexadecimal = it_.operand(2).starts_with("0x");
  const Text digits = it_.operand(2).substr(isHexadecimal ? 2 : 0);
  uint32_t size = 0;
  std::from_chars(digits.begin(), digits.end(), size, isHexadecimal ? 16 : 10);
  Access source = sized(address(1, 1), size, kindOf(Strength::Plain, false));
  Access destination = sized(address(0, 0), size, kindOf(Strength::Plain, true));
  source.queue = destination.queue = Queue::Copies;
  // What the source does not give is filled with zeros.
  if (it_.operands.size() > (it_.has({"L2::cache_hint"}) ? 4 : 3)) source.size = operand(3);
  return addAccesses({source, destination});
}

Access Reader::bulkSide(size_t side) const {
  const bool writes = side == 0;
  const Strength strength = writes && it_.has({"reduce"}) ? Strength::Atomic : Strength::Plain;
  Access access{address(side, side), operand(2), kLargestShift, kindOf(strength, writes)};
  access.barrier = address(2, 0);
  access.queue = !access.barrier.base.empty() ? Queue::Signalled : writes ? Queue::BulkWrites : Queue::BulkReads;
  if (writes && it_.has({"multicast"})) access.blocks = operand(it_.has({"tensor"}) ? 3 : 4);
  if (!it_.has({"tensor"})) return access;
  // The global side is `[map, {coordinates}]`.
  const Texts items = itemsOf(it_.operand(side));
  const bool isGlobal = items.size() == 2;
  access.form = isGlobal ? Form::Tensor : Form::Box;
  access.size = std::to_string(0);
  access.map = address(isGlobal ? side : 1 - side, SIZE_MAX);
  if (!isGlobal) return access;
  access.address = {};
  for (const Text coordinate : itemsOf(items[1])) access.details.emplace_back(coordinate);
  return access;
}

bool Reader::readBulkCopy() {
  const auto isUnfollowed = [](Text it) {
    return it.starts_with("im2col") || it.starts_with("tile::") || it == "cp_mask" || it == "cta_group::2";
  };
  return std::ranges::none_of(it_.qualifiers, isUnfollowed) && addAccesses({bulkSide(1), bulkSide(0)});
}

bool Reader::readSignalledStore() {
  const Strength strength = it_.is({"red"}) ? Strength::ClusterAtomic : Strength::Plain;
  Access access = sized(address(), it_.size(), kindOf(strength, true));
  access.queue = Queue::Signalled;
  access.barrier = address(1);
  return !access.barrier.base.empty() && addAccesses({access});
}

}  // namespace cusan::ptx
