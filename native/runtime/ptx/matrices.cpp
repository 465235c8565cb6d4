// Loads and stores that a warp makes as one, and the operands that a warpgroup's product reads.
#include "runtime/ptx/reader.h"

namespace cusan::ptx {

using device::kindOf;
using device::Strength;
using device::Sync;

bool Reader::addCollective(const Access& access) {
  // The lanes wait for each other, and which of them moves an element is not the program's business.
  addSync(Sync::WarpBarrier, {number(UINT32_MAX)});
  if (!addAccesses({access}) || access.lanes == 0 || access.lanes > kLanes) return false;
  return addSync(device::isWrite(access.how) ? Sync::WarpBarrier : Sync::WarpExchange, {number(UINT32_MAX)});
}

bool Reader::readMatrixRows() {
  Access row = sized(address(), 16, kindOf(Strength::Plain, it_.is({"stmatrix"})));
  row.lanes = (it_.has({"m16n16"}) ? 16 : 8) * it_.dimension('x');
  return addCollective(row);
}

bool Reader::readFragment() {
  uint32_t lines = it_.dimension(it_.has({"b"}) ? 'k' : 'm');
  uint32_t length = it_.dimension(it_.has({"a"}) ? 'k' : 'n');
  if (it_.has({"col"})) std::swap(lines, length);
  const uint32_t bits = it_.types().empty() ? 0 : bitsOf(it_.types().back());
  Access line = sized(address(), length * bits / 8, kindOf(Strength::Plain, it_.has({"store"})));
  line.lanes = lines;
  line.stride = it_.operands.size() > 2 ? operand(2) : number(length);
  line.elementBits = bits;
  return addCollective(line);
}

bool Reader::readMatrixProduct() {
  // Its operands are d, a, b and whether d is added. Floating point has two signs more, and at 16 bits what is
  // transposed.
  const auto matrix = [&](size_t index, char rows, size_t transposed) {
    return Access{.size = "16",
                  .how = kindOf(Strength::Plain, false),
                  .queue = device::Queue::Matrix,
                  .form = Form::MatrixOperand,
                  .details = {operand(index), number(it_.dimension(rows)),
                              transposed < it_.operands.size() ? operand(transposed) : "0"}};
  };
  if (it_.has({"sp"})) return false;
  if (it_.operand(1).starts_with('{')) return addAccesses({matrix(2, 'n', 6)});
  return addAccesses({matrix(1, 'm', 6), matrix(2, 'n', 7)});
}

}  // namespace cusan::ptx
