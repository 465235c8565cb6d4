#pragma once

#include "runtime/ptx/effects.h"

namespace cusan::ptx {

/// Works out one statement's effects. Its methods are in effects.cpp, barriers.cpp, copies.cpp and matrices.cpp. Those
/// that return a `bool` return false for a statement that they cannot follow.
class Reader {
 public:
  explicit Reader(const Statement& statement) : it_(statement) {}

  bool read();
  std::vector<Effect> take() { return std::move(effects_); }

 private:
  bool readAccess();
  bool readFence();

  bool readWarpOperation();
  bool readMeeting();
  bool readBarrier();
  bool readMbarrier();

  bool readAsynchronous();
  bool readGroupOperation(device::Queue queue);
  bool readSmallCopy();
  bool readBulkCopy();
  bool readSignalledStore();
  /// 0 is the destination, and 1 the source.
  [[nodiscard]] Access bulkSide(size_t side) const;

  bool readMatrixRows();
  bool readFragment();
  bool readMatrixProduct();
  bool addCollective(const Access& access);

  bool addSync(device::Sync sync, std::vector<Operand> operands = {});
  bool addStep(device::BarrierStep step, Operand parity = number(device::kUnknownParity));
  bool addAccesses(std::vector<Access> accesses);

  static Operand number(auto value) { return std::to_string(static_cast<uint32_t>(value)); }
  [[nodiscard]] Operand operand(size_t index) const { return Operand(it_.operand(index)); }
  /// The `index`th, in the `space`th of the statement's state spaces.
  [[nodiscard]] Address address(size_t index = 0, size_t space = 0) const;
  /// Aligned to its size. It has no address unless that is a power of two.
  static Access sized(Address address, uint32_t size, uint32_t how);
  [[nodiscard]] device::Scope scope() const;
  [[nodiscard]] device::Strength strength() const;

  const Statement& it_;
  std::vector<Effect> effects_;
};

}  // namespace cusan::ptx
