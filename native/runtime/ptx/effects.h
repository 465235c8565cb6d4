// What a statement of PTX means to the detector of races inside kernels, in terms of its own operands.
#pragma once

#include <optional>

#include "runtime/device/abi.h"
#include "runtime/ptx/statement.h"

namespace cusan::ptx {

/// A register or a number, as PTX writes it.
using Operand = std::string;

/// The special register that says where cooperative groups have their scratch, which begins with the tiles' barriers.
inline constexpr Text kScratchOfGroups = "%reserved_smem_offset_1";

inline constexpr uint32_t kLanes = 32;
/// The widest access of a thread is 16 bytes.
inline constexpr uint32_t kLargestShift = 4;

struct Address {
  /// A register, a variable or a number. Empty if there is no address.
  Text base{};
  Text offset{};
  /// `global`, `shared`, `shared::cta`, `shared::cluster`, or empty for a generic address.
  Text space{};
};

/// How the bytes of an access are given, and so which probes it takes.
enum class Form : uint8_t {
  /// By `address` and `size`: __cusan_access, or with a queue __cusan_copy, or with `blocks` __cusan_multicast.
  Range,
  /// The shared side of a tensor copy. The same, with the size that __cusan_box_bytes gives for `map`.
  Box,
  /// Its global side: __cusan_tensor_copy, with `map`, and the coordinates in `details`.
  Tensor,
  /// __cusan_matrix_operand, with the descriptor, the rows and whether they are transposed in `details`.
  MatrixOperand,
};

struct Access {
  Address address{};
  /// That of a `cp.async`'s source may be a predicate: then none of it is read if that holds, and else 2^shift bytes.
  Operand size{};
  /// Its start is a multiple of 2^shift, and it splits no granule of that size with another access.
  uint32_t shift = kLargestShift;
  /// Its kind and further bits. Every load or `atom` that is not plain has kObserves, used or not.
  uint32_t how = 0;
  /// With kHasValue or kExpects. It has `size` bytes.
  Operand value{};
  /// It is `Volatile` for going round the L1 cache, as flags did before PTX had a memory model.
  bool byCacheHint = false;

  device::Queue queue = device::Queue::None;
  Address barrier{};
  /// The mask of a multicast, which has 16 bits.
  Operand blocks{};

  Form form = Form::Range;
  Address map{};
  std::vector<Operand> details{};

  /// Only so many of a warp's first lanes make it.
  uint32_t lanes = kLanes;
  /// If it is given, each lane's address lies so many elements of `elementBits` after that of the lane before.
  Operand stride{};
  uint32_t elementBits = 0;
};

/// A `Sync`, a step, or accesses.
struct Effect {
  std::optional<device::Sync> sync{};
  std::optional<device::BarrierStep> step{};
  /// Those of `sync`, or a step's parity. A whole block's barrier has its number.
  std::vector<Operand> operands{};
  /// A step's `mbarrier`. A passing is told after the statement, if the predicate that is its first operand holds.
  Address barrier{};
  std::vector<Access> accesses{};
  /// It is frequent, and matters only where one lane arrives on an `mbarrier` for all. Other kernels may leave it out.
  bool servesMbarriers = false;
};

struct Meaning {
  enum class Seen : uint8_t {
    Whole,
    /// It reads through a texture or a surface, and has no effects.
    NotItsReads,
    /// It may write or synchronize in a way that its effects only stand in for. The check is then incomplete.
    No,
  };

  Seen seen = Seen::Whole;
  /// In order. The statement's predicate is the caller's to apply.
  std::vector<Effect> effects{};
};

/// A `call` is not seen: what it means depends on its target.
Meaning meaningOf(const Statement& statement);

/// That of a statement whose operands cannot be told.
Meaning unfollowed(const Statement& statement);

}  // namespace cusan::ptx
