#include <algorithm>
#include <bit>

#include "runtime/ptx/reader.h"

namespace cusan::ptx {

using device::Scope;
using device::Strength;
using device::Sync;

bool Reader::addSync(Sync sync, std::vector<Operand> operands) {
  effects_.push_back({.sync = sync, .operands = std::move(operands)});
  return std::ranges::none_of(effects_.back().operands, &Operand::empty);
}

bool Reader::addAccesses(std::vector<Access> accesses) {
  effects_.push_back({.accesses = std::move(accesses)});
  return std::ranges::none_of(effects_.back().accesses, [](const Access& it) {
    return it.size.empty() || (it.address.base.empty() && it.details.empty());
  });
}

Address Reader::address(size_t index, size_t space) const {
  const Texts addresses = it_.addresses();
  const Texts items = index < addresses.size() ? itemsOf(addresses[index]) : Texts{};
  if (items.empty()) return {};
  const Texts spaces = it_.spaces();
  const size_t sign = std::min(items[0].find_first_of("+-", 1), items[0].size());
  const Text offset = items[0].substr(sign);
  return {trim(items[0].substr(0, sign)), trim(offset.substr(offset.starts_with('+') ? 1 : 0)),
          space < spaces.size() ? spaces[space] : ""};
}

Access Reader::sized(Address address, uint32_t size, uint32_t how) {
  const uint32_t shift = std::min<uint32_t>(std::countr_zero(size), kLargestShift);
  return {std::has_single_bit(size) ? address : Address{}, number(size), shift, how};
}

Scope Reader::scope() const {
  return it_.has({"cta"}) ? Scope::Block : it_.has({"cluster"}) ? Scope::Cluster : Scope::Device;
}

Strength Reader::strength() const {
  if (it_.is({"atom", "red"}) || it_.has({"relaxed", "acquire", "release", "mmio"})) return device::atomicIn(scope());
  return it_.has({"volatile", "cg", "cv", "wt"}) ? Strength::Volatile : Strength::Plain;
}

bool Reader::readAccess() {
  if (it_.has({"param", "const", "local"})) return true;
  if (it_.has({"bulk"})) return addAccesses({{address(), operand(1), 3, device::kindOf(Strength::Plain, true)}});
  Access access = sized(address(), it_.size(), device::kindOf(strength(), !it_.is({"ld", "ldu"})));
  access.byCacheHint = strength() == Strength::Volatile && !it_.has({"volatile"});
  if (it_.has({"release", "acq_rel"})) access.how |= device::kReleases;
  if (it_.has({"acquire", "acq_rel"})) access.how |= device::kAcquires;
  if (strength() != Strength::Plain && it_.is({"ld", "atom"})) access.how |= device::kObserves;
  // Cooperative groups put the qualifiers in an order of their own.
  if (it_.opcode == "red.and.relaxed.cta.b32" || it_.opcode == "red.and.release.cta.b32")
    access.how |= device::kOpensTile;
  const Operand value = operand(it_.is({"st"}) ? 1 : 2);
  if ((it_.is({"st"}) || it_.has({"exch", "cas"})) && !value.starts_with('{')) {
    access.how |= it_.has({"cas"}) ? device::kExpects : device::kHasValue;
    access.value = value;
  }
  return addAccesses({access});
}

bool Reader::readFence() {
  const uint32_t restriction = it_.has({"sync_restrict"}) ? device::kSharedOnly : 0;
  // These order one thread's own ways to memory, or nothing but the making of an mbarrier.
  if (restriction == 0 && it_.has({"proxy", "mbarrier_init"})) return true;
  const uint32_t halves =
      (it_.has({"release"}) ? 0 : device::kAcquires) | (it_.has({"acquire"}) ? 0 : device::kReleases);
  return addSync(Sync::Fence, {number(scope()), number(halves | restriction)});
}

bool Reader::read() {
  if (it_.is({"prefetch", "prefetchu", "applypriority", "createpolicy", "discard", "txq", "suq"})) return true;
  if (it_.is({"cp"})) return readAsynchronous();
  if (it_.is({"st", "red"}) && it_.has({"async"})) return readSignalledStore();
  if (it_.is({"ld", "ldu", "st", "atom", "red"})) return readAccess();
  if (it_.is({"membar", "fence"})) return readFence();
  if (it_.has({"warp"}) || (it_.is({"shfl", "vote", "match", "redux"}) && it_.has({"sync"})))
    return readWarpOperation();
  if (it_.is({"bar", "barrier"})) return readBarrier();
  if (it_.is({"mbarrier"})) return readMbarrier();
  if (it_.is({"ldmatrix", "stmatrix"})) return readMatrixRows();
  if (it_.is({"mma", "elect"})) return readMeeting();
  if (it_.is({"wmma"})) return it_.has({"mma"}) ? readMeeting() : readFragment();
  if (it_.is({"wgmma"}))
    return it_.has({"mma_async"}) ? readMatrixProduct() : readGroupOperation(device::Queue::Matrix);
  if (it_.is({"griddepcontrol"})) return addSync(it_.has({"wait"}) ? Sync::WaitForPrimary : Sync::Trigger);
  if (it_.is({"mov"}) && it_.operand(1) == kScratchOfGroups) return addSync(Sync::FindTiles, {operand(1)});
  if (it_.is({"exit"})) return addSync(Sync::Exit);
  return !it_.is({"call", "tcgen05"}) && it_.addresses().empty();
}

Meaning unfollowed(const Statement& statement) {
  const bool onlyWrites = statement.is({"sust", "sured", "tensormap"});
  return {Meaning::Seen::No, {{.sync = onlyWrites ? Sync::Unprobed : Sync::Unknown}}};
}

Meaning meaningOf(const Statement& statement) {
  if (statement.is({"tex", "tld4", "suld"})) return {Meaning::Seen::NotItsReads};
  Reader reader(statement);
  return reader.read() ? Meaning{Meaning::Seen::Whole, reader.take()} : unfollowed(statement);
}

}  // namespace cusan::ptx
