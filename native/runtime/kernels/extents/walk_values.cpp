#include <bit>

#include "runtime/kernels/extents/walk.h"

namespace cusan {
namespace {

int64_t signExtend(Wide value, uint32_t bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(value) << (64 - bits)) >> (64 - bits);
}

Bounds rangeOfType(uint32_t bits, bool isSigned) {
  const Wide size = Wide{1} << bits;
  return Bounds{0, size - 1}.plus(isSigned ? -size / 2 : 0);
}

Linear wrapped(Linear value, uint32_t bits) {
  for (int64_t& factor : value.factors) factor = signExtend(factor, bits);
  value.constant = signExtend(value.constant, bits);
  return value;
}

}  // namespace

Walk::Value Walk::valueOf(StepId id) {
  if (slots_[id] != kUnseen) return known_[slots_[id]].second;
  const Step& step = steps_[id];
  if (step.op >= Op::Less && step.op <= Op::While) {
    const Truth holds = test(id, std::nullopt);
    return holds ? Value(Linear{*holds ? 1 : 0}) : std::nullopt;
  }
  Value value = deserted_ ? std::nullopt : compute(step);
  // A narrow type is a bound of its own, and later conditions may tighten it.
  if (!value && step.bits > 1 && step.bits <= 32) value = guess(rangeOfType(step.bits, true));
  remember(id, value);
  return value;
}

Walk::Value Walk::compute(const Step& step) {
  switch (step.op) {
    case Op::Elsewhere:
      deserted_ = true;
      return std::nullopt;
    case Op::Constant:
      return Linear{step.value};
    case Op::Argument:
      return Linear{launch_.read(step)};
    case Op::Size:
      return Linear{launch_.sizes[step.value]};
    case Op::Index:
      return variable({0, Wide{launch_.sizes[step.value]} - 1});
    case Op::Add:
    case Op::Subtract: {
      const Value a = valueOf(step.a);
      const Value b = valueOf(step.b);
      return a && b ? Value(a->plus(*b, step.op == Op::Add ? 1 : -1)) : std::nullopt;
    }
    case Op::Multiply:
    case Op::ShiftLeft:
      return multiply(step);
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return combineBits(step);
    case Op::ShiftRight:
    case Op::Divide:
    case Op::Remainder:
      return divide(step);
    case Op::Resize:
      return step.bits < steps_[step.a].bits ? valueOf(step.a) : integerOf(step.a, step.value != 0);
    case Op::Select: {
      Truth holds = test(step.a, std::nullopt);
      exact_ &= holds.has_value();
      if (!holds) holds = fork();
      return holds ? valueOf(*holds ? step.b : step.c) : std::nullopt;
    }
    default:
      // A counter is known only inside its loop, whose test has given it a value.
      return std::nullopt;
  }
}

Walk::Value Walk::multiply(const Step& step) {
  Value a = valueOf(step.a);
  Value b = valueOf(step.b);
  if (!a || !b) return std::nullopt;
  if (step.op == Op::Multiply && a->isConstant()) std::swap(a, b);
  if (!b->isConstant()) return std::nullopt;
  const int64_t amount = signExtend(b->constant, step.bits);
  if (step.op == Op::Multiply) return a->times(amount);
  return amount >= 0 && amount < step.bits ? Value(a->times(int64_t{1} << amount)) : std::nullopt;
}

Walk::Value Walk::combineBits(const Step& step) {
  Value a = valueOf(step.a);
  Value b = valueOf(step.b);
  if (a && a->isConstant() && !(b && b->isConstant())) std::swap(a, b);
  if (!b || !b->isConstant()) return std::nullopt;
  const int64_t mask = signExtend(b->constant, step.bits);
  if (a) a = wrapped(*a, step.bits);
  if (a && a->isSmall()) {
    // The bits below the lowest that varies are plain to see.
    const int64_t steady = a->isConstant() ? -1 : (int64_t{1} << std::countr_zero<uint64_t>(a->stride())) - 1;
    const auto constant = static_cast<int64_t>(a->constant);
    if ((mask & ~steady) == 0 && step.op == Op::And) return Linear{constant & mask};
    if ((mask & ~steady) == 0) return Linear{step.op == Op::Or ? constant | mask : constant ^ mask, a->factors};
    if (step.op == Op::Xor && mask == -1) return a->times(-1).plus(-1);
    const int64_t low = mask < 0 ? ~mask : mask;
    const bool splits = step.op == Op::And && low < kLargest && std::has_single_bit<uint64_t>(low + 1);
    if (const auto parts = splits ? divideDown(*a, low + 1) : std::nullopt) {
      return mask < 0 ? parts->quotient.times(low + 1) : parts->remainder;
    }
  }
  return step.op == Op::And && mask >= 0 ? guess({0, mask}) : std::nullopt;
}

Walk::Value Walk::divide(const Step& step) {
  const bool shifts = step.op == Op::ShiftRight;
  const Value b = integerOf(step.b, step.value != 0);
  if (!b || !b->isConstant() || (shifts && !Bounds{0, step.bits - 1}.contains({b->constant, b->constant}))) {
    return std::nullopt;
  }
  const Wide divisor = shifts ? Wide{1} << b->constant : b->constant;
  const Value a = integerOf(step.a, step.value != 0);
  if (divisor == 0) return std::nullopt;
  if (a && a->isConstant()) {
    if (shifts) return Linear{a->constant >> b->constant};
    return Linear{step.op == Op::Divide ? a->constant / divisor : a->constant % divisor};
  }
  if (divisor < 0 || divisor > kLargest) return std::nullopt;
  // A shift rounds down, and a division towards zero.
  const Truth down = !a ? std::nullopt : shifts ? Truth(true) : isNonNegative(*a, std::nullopt);
  const int64_t sign = down == false ? -1 : 1;
  if (const auto parts = down ? divideDown(a->times(sign), static_cast<int64_t>(divisor)) : std::nullopt) {
    return (step.op == Op::Remainder ? parts->remainder : parts->quotient).times(sign);
  }
  return step.op == Op::Remainder ? guess({step.value != 0 ? 1 - divisor : 0, divisor - 1}) : std::nullopt;
}

std::optional<Walk::Division> Walk::divideDown(const Linear& dividend, int64_t divisor) {
  if (variesInOpenLoop(dividend)) return std::nullopt;
  for (const Division& old : divisions_) {
    if (old.divisor == divisor && old.dividend.constant == dividend.constant &&
        old.dividend.factors == dividend.factors) {
      return old;
    }
  }
  const Bounds range = points_.rangeOf(dividend);
  const Wide least = floorDivide(range.low, divisor);
  const Wide most = floorDivide(range.high, divisor);
  if (least == most) return Division{dividend, divisor, {least}, dividend.plus(-least * divisor)};
  const Value above = variable({0, most - least});
  const Value remainder = variable({0, divisor - 1});
  if (!above || !remainder) return std::nullopt;
  const Linear quotient = above->plus(least);
  deserted_ |= !points_.constrain(dividend.plus(quotient, -divisor).plus(*remainder, -1), {0, 0});
  return divisions_.emplace_back(Division{dividend, divisor, quotient, *remainder});
}

Walk::Value Walk::integerOf(StepId id, bool isSigned) {
  const uint32_t bits = steps_[id].bits;
  const Bounds type = rangeOfType(bits, isSigned);
  const Wide period = Wide{1} << bits;
  Value value = valueOf(id);
  if (value) value = wrapped(*value, bits);
  if (deserted_) return std::nullopt;
  if (!value || !value->isSmall()) return guess(type);
  const Bounds range = points_.rangeOf(*value);
  const Wide shift = ((range.low - type.low) >> bits) * period;
  value->constant -= shift;
  if (range.high - shift <= type.high) {
    if (variesInOpenLoop(*value)) open_->assumptions.push_back({*value, type});
    return value;
  }
  const bool wrapsOnce = range.high - shift <= type.high + period;
  const Truth wraps = wrapsOnce ? isNonNegative(value->plus(-type.high - 1), std::nullopt) : std::nullopt;
  return wraps ? value->plus(*wraps ? -period : 0) : guess(type);
}

Walk::Value Walk::variable(Bounds bounds) {
  deserted_ |= bounds.empty();
  if (bounds.low >= bounds.high) return Linear{bounds.low};
  const auto index = points_.addVariable(bounds);
  return index ? Value(Linear::variable(*index)) : std::nullopt;
}

Walk::Value Walk::guess(Bounds bounds) {
  exact_ = false;
  return variable(bounds);
}

}  // namespace cusan
