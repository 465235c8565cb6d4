// What an instruction means to the detector.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/ptx/effects.h"

namespace cusan::probes {

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kSharedSpace = 3;
inline constexpr unsigned kConstantSpace = 4;
inline constexpr unsigned kClusterSpace = 7;

using ptx::Form;
using ptx::kLargestShift;

struct Access {
  /// Null for the forms that have none.
  llvm::Value* pointer;
  llvm::Value* size;
  /// Both its start and its size are multiples of 2^shift.
  unsigned shift;
  /// Its kind, with kObserves, kAcquires and kReleases.
  uint32_t how;
  llvm::Value* written = nullptr;
  /// What a compare-and-swap expects.
  llvm::Value* expected = nullptr;

  device::Queue queue = device::Queue::None;
  /// The `mbarrier` on which it completes.
  llvm::Value* barrier = nullptr;
  /// The blocks of a multicast, as bits.
  llvm::Value* blocks = nullptr;
  Form form = Form::Range;
  /// The map, if it has one, and then those of `ptx::Access`.
  llvm::SmallVector<llvm::Value*, 0> details{};

  bool mayBeGlobal = true;
  bool mayBeShared = true;
  /// In another block's shared memory.
  bool mayBeRemote = false;

  [[nodiscard]] uint32_t kind() const { return how & device::kKindMask; }
  [[nodiscard]] bool observes() const { return (how & device::kObserves) != 0; }
  [[nodiscard]] bool isAsynchronous() const { return queue != device::Queue::None; }
};

/// One step of an instruction, which may have several. The synchronization comes first, then the accesses.
struct Event {
  llvm::Instruction* at = nullptr;
  /// What followed the instruction in the program.
  llvm::Instruction* next = nullptr;
  /// Its probes run after the instruction.
  bool late = false;
  /// The condition under which it happens, if it has one.
  llvm::Value* guard = nullptr;

  std::optional<device::Sync> sync{};
  std::optional<device::BarrierStep> step{};
  /// Those of `sync`, or the `mbarrier` of `step` and its parity. A whole block's barrier has its number.
  llvm::SmallVector<llvm::Value*, 2> operands{};
  llvm::SmallVector<Access, 2> accesses{};

  /// A block barrier that all threads reach at this very instruction.
  bool aligned = false;
  /// See `ptx::Effect`.
  bool servesMbarriers = false;
  bool endsGridBarrier = false;
  /// A call to a probed copy, which may do anything.
  bool callsCopy = false;
  /// It does what has no probe, so that the kernel's check is incomplete.
  bool unprobed = false;
  /// The name of an instruction that touches memory unseen. Unless it is `unprobed`, it only reads.
  std::string omitted{};

  /// Whether the thread may acquire something by it, which is settled after the instruction.
  [[nodiscard]] bool mayAcquire() const;
};

/// In the order of the function's instructions, without accesses to memory that no other thread can write.
std::vector<Event> eventsOf(llvm::Function& function);

/// Drops the accesses that cannot race, or whose races another access shows.
void dropNeedlessAccesses(llvm::Function& function, std::vector<Event>& events);

Access fixedAccess(llvm::Value* pointer, uint64_t size, llvm::Align align, uint32_t how);

/// Whether a value soon decides a branch, as that of a flag does.
bool steers(const llvm::Value& value, unsigned depth = 5);

/// PTX makes volatile accesses relaxed atomics. Programs rely on that for flags, whose values soon decide a branch.
device::Strength strengthOfVolatileRead(const llvm::Instruction& read);

/// Where the program calls a function such as `memcpy` or `__ldcg`, if the location is inside one.
const llvm::DILocation* outsideBuiltins(const llvm::DILocation* location);

/// Whether code comes from CUB, Thrust or libcu++.
bool isInCccl(const llvm::DILocation* location);

/// Whether code comes from the headers of the CUDA toolkit or of clang.
bool isInToolkit(const llvm::DILocation* location);

}  // namespace cusan::probes
