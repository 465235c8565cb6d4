#include "runtime/ptx/reader.h"

namespace cusan::ptx {

using device::BarrierStep;
using device::Sync;

bool Reader::readWarpOperation() {
  return addSync(it_.is({"bar"}) ? Sync::WarpBarrier : Sync::WarpExchange, {operand(it_.operands.size() - 1)});
}

/// The lanes wait for each other, as at a shuffle, so their earlier reads have their values.
bool Reader::readMeeting() {
  const bool isKnown = addSync(Sync::WarpExchange, {it_.is({"elect"}) ? operand(1) : number(UINT32_MAX)});
  effects_.back().servesMbarriers = true;
  return isKnown;
}

bool Reader::readBarrier() {
  if (it_.has({"cluster"})) {
    if (it_.has({"wait"})) return addSync(Sync::ClusterWait);
    return addSync(Sync::ClusterArrive, {number(it_.has({"relaxed"}) ? 0 : device::kReleases)});
  }
  // A reduction has a result before its number, and a predicate last. One more operand is a count of threads.
  const bool reduces = it_.has({"red"});
  const Sync waiting = it_.operands.size() > (reduces ? 3 : 1) ? Sync::NamedSync : Sync::BlockBarrier;
  return addSync(it_.has({"arrive"}) ? Sync::NamedArrive : waiting, {operand(reduces ? 1 : 0)});
}

bool Reader::addStep(BarrierStep step, Operand parity) {
  effects_.push_back({.step = step, .operands = {std::move(parity)}, .barrier = address()});
  return !address().base.empty();
}

bool Reader::readMbarrier() {
  if (it_.has({"init"})) return addStep(BarrierStep::Init);
  if (it_.has({"arrive", "arrive_drop"})) {
    return addStep(it_.has({"relaxed"}) ? BarrierStep::ArriveRelaxed : BarrierStep::Arrive);
  }
  if (it_.has({"test_wait", "try_wait"})) {
    const BarrierStep step = it_.has({"relaxed"}) ? BarrierStep::PassedRelaxed : BarrierStep::Passed;
    return it_.has({"parity"}) ? addStep(step, operand(2)) : addStep(step);
  }
  return it_.has({"inval", "expect_tx", "complete_tx", "pending_count"});
}

}  // namespace cusan::ptx
