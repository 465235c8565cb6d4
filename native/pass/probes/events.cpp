#include "pass/probes/events.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "pass/probes/copies.h"

using namespace llvm;
using cusan::device::kindOf;
using cusan::device::Strength;
using cusan::device::Sync;

namespace cusan::probes {
namespace {

/// The widest access of a thread is 16 bytes.
constexpr unsigned kLargestShift = 4;

Access typedAccess(const Instruction& at, Value* pointer, Type* type, Align align, uint32_t kind) {
  return fixedAccess(pointer, at.getModule()->getDataLayout().getTypeStoreSize(type), align, kind);
}

bool isBlockScoped(const Instruction& at) {
  return getAtomicSyncScopeID(&at) == at.getContext().getOrInsertSyncScopeID("block");
}

Strength atomicStrength(const Instruction& at) { return isBlockScoped(at) ? Strength::BlockAtomic : Strength::Atomic; }
Sync fenceOf(const Instruction& at) { return isBlockScoped(at) ? Sync::BlockFence : Sync::DeviceFence; }

/// The compare-and-swap that checks a value which was read from `pointer`, as in `old = *p; do … while (CAS fails)`.
const Instruction* swapChecking(const Value& value, const Value* pointer, unsigned depth = 3) {
  for (const User* user : value.users()) {
    const auto* swap = dyn_cast<AtomicCmpXchgInst>(user);
    if (swap != nullptr && swap->getCompareOperand() == &value) {
      const Value* target = swap->getPointerOperand();
      // Unoptimized code computes the address again.
      const bool retries = isa<PHINode>(value) && getUnderlyingObject(target) == getUnderlyingObject(pointer);
      if (retries || target->stripPointerCasts() == pointer->stripPointerCasts()) return swap;
    }
    if (depth == 0 || !isa<PHINode, CastInst, FreezeInst>(user)) continue;
    if (const Instruction* found = swapChecking(*user, pointer, depth - 1)) return found;
  }
  return nullptr;
}

void readLoad(LoadInst& load, Event& event) {
  Strength strength = load.isVolatile() ? strengthOfVolatileRead(load) : Strength::Plain;
  if (load.isAtomic() || (load.isVolatile() && isInToolkit(load.getDebugLoc()))) strength = atomicStrength(load);
  // A stale guess only costs another turn. CUDA's own headers and its guide build atomics this way.
  if (const Instruction* swap = swapChecking(load, load.getPointerOperand())) strength = atomicStrength(*swap);
  event.accesses = {
      typedAccess(load, load.getPointerOperand(), load.getType(), load.getAlign(), kindOf(strength, false))};
  event.accesses[0].observes = strength != Strength::Plain;
}

void readStore(StoreInst& store, Event& event) {
  const Strength strength = store.isAtomic()     ? atomicStrength(store)
                            : store.isVolatile() ? Strength::Volatile
                                                 : Strength::Plain;
  if (isReleaseOrStronger(store.getOrdering())) event.sync = fenceOf(store);
  Value* value = store.getValueOperand();
  event.accesses = {
      typedAccess(store, store.getPointerOperand(), value->getType(), store.getAlign(), kindOf(strength, true))};
  event.accesses[0].written = value;
}

void readUpdate(Instruction& at, Strength strength, Event& event) {
  Type* type = at.getOperand(1)->getType();
  event.accesses = {typedAccess(at, at.getOperand(0), type, Align(1 << kLargestShift), kindOf(strength, true))};
  event.accesses[0].observes = !at.use_empty();
}

void readAtomic(Instruction& at, AtomicOrdering ordering, Event& event) {
  // Clang calls atomicAdd and its like sequentially consistent, and CUDA defines them as relaxed.
  const bool relaxed = ordering == AtomicOrdering::SequentiallyConsistent && isInToolkit(at.getDebugLoc());
  if (isReleaseOrStronger(ordering) && !relaxed) event.sync = fenceOf(at);
  readUpdate(at, atomicStrength(at), event);
}

void readCopyOrSet(MemIntrinsic& call, Event& event) {
  const unsigned zeros = computeKnownBits(call.getLength(), call.getModule()->getDataLayout()).countMinTrailingZeros();
  const auto add = [&](Value* pointer, MaybeAlign align, bool writes) {
    const unsigned shift = std::min({zeros, Log2(align.valueOrOne()), kLargestShift});
    const Strength strength = call.isVolatile() ? Strength::Volatile : Strength::Plain;
    event.accesses.push_back({pointer, call.getLength(), shift, kindOf(strength, writes)});
  };
  if (auto* copy = dyn_cast<MemTransferInst>(&call)) add(copy->getRawSource(), copy->getSourceAlign(), false);
  add(call.getRawDest(), call.getDestAlign(), true);
  if (auto* set = dyn_cast<MemSetInst>(&call)) event.accesses.back().written = set->getValue();
}

/// By name, since the intrinsics differ between LLVM's versions.
void readNvvmIntrinsic(CallInst& call, StringRef name, Event& event) {
  const auto startsWith = [&](auto... starts) { return (name.starts_with(starts) || ...); };
  if (startsWith("bar.warp.sync") || (startsWith("shfl.", "vote.", "match.", "redux.") && name.contains(".sync"))) {
    event.sync = startsWith("bar.") ? Sync::WarpBarrier : Sync::WarpExchange;
    event.lanes = call.getArgOperand(startsWith("redux.") ? 1 : 0);
  } else if (startsWith("barrier.cluster")) {
    event.sync = Sync::Unknown;
  } else if (startsWith("bar.", "barrier", "mbarrier")) {
    const bool whole = name.ends_with(".all") || startsWith("barrier0") ||
                       is_contained({"bar.sync", "barrier.sync", "barrier.n"}, name);
    event.sync = whole ? Sync::BlockBarrier : name.contains("cluster") ? Sync::Unknown : Sync::UnknownInBlock;
    event.aligned = whole && (name.contains(".aligned") || startsWith("barrier0"));
  } else if (startsWith("membar", "fence")) {
    event.sync = name == "membar.cta" ? Sync::BlockFence : Sync::DeviceFence;
  } else if (startsWith("atomic.")) {
    readUpdate(call, name.contains(".cta") ? Strength::BlockAtomic : Strength::Atomic, event);
  } else if (startsWith("ldg.global", "ldu.global")) {
    const Align align(cast<ConstantInt>(call.getArgOperand(1))->getZExtValue());
    event.accesses = {typedAccess(call, call.getArgOperand(0), call.getType(), align, kindOf(Strength::Plain, false))};
  } else if (startsWith("exit")) {
    event.sync = Sync::Exit;
  } else if (startsWith("griddepcontrol") ||
             (call.mayWriteToMemory() && any_of(call.args(), [](Value* it) { return it->getType()->isPointerTy(); }))) {
    event.sync = Sync::Unprobed;
  }
}

void readCall(CallInst& call, Event& event) {
  if (call.isInlineAsm()) return readInlinePtx(call, event);
  if (auto* intrinsic = dyn_cast<MemIntrinsic>(&call)) return readCopyOrSet(*intrinsic, event);
  StringRef name = call.getCalledFunction() != nullptr ? call.getCalledFunction()->getName() : "";
  if (name.consume_front("llvm.nvvm.")) return readNvvmIntrinsic(call, name, event);
  if (name.starts_with(kCopyPrefix) || call.hasFnAttr(kCallsCopy)) {
    event.callsCopy = true;
  } else if (!name.starts_with("llvm.") && !onlyPrints(name) && name != kFindCopy) {
    event.sync = Sync::Unknown;
    event.callsUnprobed = !isSystemCall(name);
  }
}

void readInstruction(Instruction& at, Event& event) {
  if (auto* load = dyn_cast<LoadInst>(&at)) readLoad(*load, event);
  if (auto* store = dyn_cast<StoreInst>(&at)) readStore(*store, event);
  if (auto* update = dyn_cast<AtomicRMWInst>(&at)) readAtomic(at, update->getOrdering(), event);
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&at)) readAtomic(at, swap->getMergedOrdering(), event);
  if (auto* call = dyn_cast<CallInst>(&at)) readCall(*call, event);
  if (isa<FenceInst>(at)) event.sync = fenceOf(at);
}

bool isIn(const DILocation* location, std::initializer_list<StringRef> partsOfPaths) {
  return location != nullptr &&
         any_of(partsOfPaths, [&](StringRef part) { return location->getFilename().contains(part); });
}

bool isInlinedFrom(const Instruction& at, StringRef function) {
  for (const DILocation* frame = at.getDebugLoc(); frame != nullptr; frame = frame->getInlinedAt()) {
    if (frame->getScope()->getSubprogram()->getName().starts_with(function) && isInToolkit(frame)) return true;
  }
  return false;
}

/// Cooperative groups build the grid's barrier from block barriers and a flag. It is taken as a whole.
void readGridBarrier(Event& event) {
  if (!isInlinedFrom(*event.at, "sync_grids")) return;
  event.accesses.clear();
  if (event.sync != Sync::BlockBarrier) event.sync.reset();
  event.endsGridBarrier = event.sync && isInlinedFrom(*event.at, "sync_grids_wait");
}

/// Narrows down the spaces that an access may be in, to none if it is private or constant.
void locate(Access& access, bool inKernel) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(access.pointer, objects, nullptr, 0);
  access.mayBeGlobal = access.mayBeShared = false;
  for (const Value* object : objects) {
    const auto* argument = dyn_cast<Argument>(object);
    const auto* variable = dyn_cast<GlobalVariable>(object);
    const bool isConstant = variable != nullptr && variable->isConstant();
    if (isa<AllocaInst, ConstantData>(object) || isConstant || (argument != nullptr && argument->hasByValAttr()))
      continue;
    const unsigned space = object->getType()->getPointerAddressSpace();
    access.mayBeGlobal |= space == 0 || space == kGlobalSpace;
    access.mayBeShared |= space == kSharedSpace || (space == 0 && !(inKernel && argument != nullptr));
  }
}

}  // namespace

Access fixedAccess(Value* pointer, uint64_t size, Align align, uint32_t kind) {
  const unsigned shift = std::min({Log2(commonAlignment(align, size)), kLargestShift});
  return {pointer, ConstantInt::get(Type::getInt64Ty(pointer->getContext()), size), shift, kind};
}

bool steers(const Value& value, unsigned depth) {
  return depth > 0 && any_of(value.users(), [&](const User* user) {
           if (isa<BranchInst, SwitchInst>(user)) return true;
           const bool carries =
               isa<CmpInst, CastInst, PHINode, SelectInst, FreezeInst, BinaryOperator, ExtractValueInst>(user);
           return carries && steers(*user, depth - 1);
         });
}

Strength strengthOfVolatileRead(const Instruction& read) {
  return steers(read) ? Strength::Atomic : Strength::Volatile;
}

const DILocation* outsideBuiltins(const DILocation* location) {
  while (isIn(location, {"__clang_cuda"}) && location->getInlinedAt() != nullptr) location = location->getInlinedAt();
  return location;
}

bool isInCccl(const DILocation* location) {
  return isIn(location, {"/cccl/", "/include/cub/", "/include/thrust/", "/include/cuda/"});
}

bool isInToolkit(const DILocation* location) {
  return isInCccl(location) ||
         isIn(location, {"__clang_cuda", "/cooperative_groups", "_atomic_functions.h", "/include/crt/"});
}

std::vector<Event> eventsOf(Function& function) {
  std::vector<Event> events;
  const bool inKernel = function.hasFnAttribute(kKernelCopy);
  for (Instruction& at : instructions(function)) {
    Event event;
    event.at = &at;
    readInstruction(at, event);
    if (inKernel && isa<ReturnInst>(at)) event.sync = Sync::Exit;
    if (event.sync || !event.accesses.empty()) readGridBarrier(event);
    for (Access& access : event.accesses) locate(access, inKernel);
    erase_if(event.accesses, [](const Access& access) { return !access.mayBeGlobal && !access.mayBeShared; });
    if (event.sync || event.callsCopy || !event.accesses.empty()) events.push_back(std::move(event));
  }
  return events;
}

}  // namespace cusan::probes
