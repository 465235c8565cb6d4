// Reads of memory that no thread of the launch can write cannot race, and are most reads. So the launch works out how
// far each of its writes can reach, in intervals, and the reads that lie clear of them leave the shadow alone.
#pragma once

#include "runtime/device/thread.h"

namespace cusan::device {

/// All that a value can be, read as a signed number.
struct Interval {
  int64_t low;
  int64_t high;
};

/// For 64 bits, these ends stand for any number. Two intervals inside them can be added.
CUSAN_INLINE Interval anyOf(uint32_t bits) {
  const int64_t half = int64_t{1} << (bits < 62 ? bits - 1 : 61);
  return {-half, half - 1};
}

CUSAN_INLINE bool isInside(Interval part, Interval whole) { return part.low >= whole.low && part.high <= whole.high; }
CUSAN_INLINE bool isUnbounded(Interval it) { return it.low <= anyOf(64).low || it.high >= anyOf(64).high; }

CUSAN_INLINE int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
CUSAN_INLINE int64_t greater(int64_t a, int64_t b) { return a < b ? b : a; }

CUSAN_INLINE Interval productOf(Interval a, Interval b) {
  const auto size = [](Interval it) { return static_cast<float>(greater(-it.low, it.high)); };
  if (size(a) * size(b) > static_cast<float>(anyOf(64).high)) return anyOf(64);
  return {lesser(lesser(a.low * b.low, a.low * b.high), lesser(a.high * b.low, a.high * b.high)),
          greater(greater(a.low * b.low, a.low * b.high), greater(a.high * b.low, a.high * b.high))};
}

/// The result before it is cut to its bits. Where signs would matter, it gives up on negative operands.
CUSAN_INLINE Interval combine(Step step, Interval a, Interval b) {
  const Interval any = anyOf(64);
  if (isUnbounded(a) || isUnbounded(b)) return any;
  const bool divides = a.low >= 0 && b.low > 0;
  switch (step.operation) {
    case Operation::Add:
      return {a.low + b.low, a.high + b.high};
    case Operation::Multiply:
      return productOf(a, b);
    case Operation::Divide:
      return divides ? Interval{a.low / b.high, a.high / b.low} : any;
    case Operation::Remainder:
      return divides ? Interval{0, lesser(a.high, b.high - 1)} : any;
    case Operation::Least:
      return {lesser(a.low, b.low), lesser(a.high, b.high)};
    case Operation::Greatest:
      return {greater(a.low, b.low), greater(a.high, b.high)};
    default:
      return {lesser(a.low, b.low), greater(a.high, b.high)};
  }
}

CUSAN_INLINE Interval turnsOf(uint32_t bits, Interval start, Interval stride, Interval limit) {
  const bool rises = start.low >= 0 && stride.low > 0 && limit.low >= 0;
  const bool mayWrap = greater(start.high, limit.high) + stride.high >= anyOf(bits).high;
  return rises && !mayWrap ? Interval{0, greater(limit.high - 1 - start.low, 0) / stride.low} : anyOf(64);
}

CUSAN_INLINE Words* unwrittenOf(const Context& context, uint32_t launch) {
  auto& table = context.state->unwritten;
  return reinterpret_cast<Words*>(table[launch % table.size()].data());
}

/// Notes for each source how many bytes lie between it and the next that a write can reach. Whoever runs it for a
/// launch gets the same.
CUSAN_OUT_OF_LINE void boundWrites(const Thread& thread, uint32_t launch, const Step* steps, const int64_t* inputs,
                                   uint32_t sources) {
  std::array<Interval, kDeepestSteps> stack;
  std::array<int64_t, kMostSources> clear;
  Interval* top = stack.data();
#pragma unroll 1
  for (uint32_t source = 0; source < sources; ++source) clear[source] = (int64_t{1} << (64 - kLaunchBits)) - 1;
#pragma unroll 1
  for (Step step = *steps; step.operation != Operation::End; step = *++steps) {
    top -= operandsOf(step.operation);
    Interval result = {step.value, step.value};
    if (step.operation == Operation::Write) {
#pragma unroll 1
      for (uint32_t source = 0; source < sources; ++source) {
        if (top->high >= inputs[source]) clear[source] = lesser(clear[source], greater(top->low - inputs[source], 0));
      }
      continue;
    }
    if (step.operation == Operation::Input) result = {inputs[step.value], inputs[step.value]};
    if (step.operation == Operation::Truncate) result = *top;
    if (step.operation == Operation::Unsigned) result = top->low >= 0 ? *top : anyOf(64);
    if (step.operation == Operation::Turns) result = turnsOf(step.bits, top[0], top[1], top[2]);
    if (operandsOf(step.operation) == 2) result = combine(step, top[0], top[1]);
    // A loop may go round more often than its counter has values.
    const Interval any = anyOf(step.operation == Operation::Turns ? 64 : step.bits);
    *top++ = isInside(result, any) && !isUnbounded(result) ? result : any;
  }
#pragma unroll 1
  for (uint32_t source = 0; source < sources; ++source) {
    store(unwrittenOf(context(thread), launch) + source,
          {static_cast<uint64_t>(inputs[source]), (static_cast<uint64_t>(clear[source]) << kLaunchBits) | launch});
  }
}

/// Each block asks, as a multiprocessor's cache may hold an older entry until it has stored the new one itself.
CUSAN_INLINE bool lacksBounds(const Thread& thread, uint32_t launch) {
  return (loadCached(unwrittenOf(context(thread), launch)).high & largest(kLaunchBits)) != launch;
}

/// Whether an access is a read that can meet no write of its launch. False until the bounds are known.
CUSAN_INLINE bool isUnwritten(const Thread& thread, uint32_t launch, uint64_t address, uint64_t size, uint32_t how) {
  const uint32_t source = how >> kSourceShift;
  if (source == 0) return false;
  const Words entry = loadCached(unwrittenOf(context(thread), launch) + (source - 1));
  const uint64_t offset = address - entry.low;
  const uint64_t bytes = entry.high >> kLaunchBits;
  return (entry.high & largest(kLaunchBits)) == launch && offset < bytes && size <= bytes - offset;
}

}  // namespace cusan::device
