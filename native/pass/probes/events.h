// What an instruction means to the detector.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <vector>

#include "runtime/device/abi.h"

namespace cusan::probes {

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kSharedSpace = 3;
inline constexpr unsigned kConstantSpace = 4;

struct Access {
  llvm::Value* pointer;
  llvm::Value* size;
  /// Both its start and its size are multiples of 2^shift.
  unsigned shift;
  uint32_t kind;
  bool observes = false;
  llvm::Value* written = nullptr;
  bool mayBeGlobal = true;
  bool mayBeShared = true;
};

/// The synchronization comes first, then the accesses.
struct Event {
  llvm::Instruction* at = nullptr;
  std::optional<device::Sync> sync;
  /// The mask of a warp's operation.
  llvm::Value* lanes = nullptr;
  /// A block barrier that all threads reach at this very instruction.
  bool aligned = false;
  bool endsGridBarrier = false;
  /// A call to a probed copy, which may do anything.
  bool callsCopy = false;
  /// A call to the program's own code that has no probed copy here.
  bool callsUnprobed = false;
  llvm::SmallVector<Access, 2> accesses;
};

/// In the order of the function's instructions, without accesses to memory that no other thread can write.
std::vector<Event> eventsOf(llvm::Function& function);

/// Fills in the event of a call to inline assembly.
void readInlinePtx(llvm::CallInst& call, Event& event);

/// Drops the accesses that cannot race, or whose races another access shows.
void dropNeedlessAccesses(llvm::Function& function, std::vector<Event>& events);

Access fixedAccess(llvm::Value* pointer, uint64_t size, llvm::Align align, uint32_t kind);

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
