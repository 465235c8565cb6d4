#include "pass/probes/events.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "pass/probes/copies.h"
#include "pass/probes/ptx/inline_ptx.h"

using namespace llvm;
using cusan::device::kindOf;
using cusan::device::Scope;
using cusan::device::Strength;
using cusan::device::Sync;

namespace cusan::probes {
namespace {

Access typedAccess(const Instruction& at, Value* pointer, Type* type, Align align, uint32_t how) {
  return fixedAccess(pointer, at.getModule()->getDataLayout().getTypeStoreSize(type), align, how);
}

Scope scopeOf(const Instruction& at) {
  const auto is = [&](StringRef name) {
    return getAtomicSyncScopeID(&at) == at.getContext().getOrInsertSyncScopeID(name);
  };
  return is("block") || is("singlethread") ? Scope::Block : is("cluster") ? Scope::Cluster : Scope::Device;
}

Strength atomicStrength(const Instruction& at) { return device::atomicIn(scopeOf(at)); }

uint32_t halvesOf(AtomicOrdering ordering) {
  return (isAcquireOrStronger(ordering) ? device::kAcquires : 0) |
         (isReleaseOrStronger(ordering) ? device::kReleases : 0);
}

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
  const uint32_t how = kindOf(strength, false) | (strength != Strength::Plain ? device::kObserves : 0) |
                       (halvesOf(load.getOrdering()) & device::kAcquires);
  event.accesses = {typedAccess(load, load.getPointerOperand(), load.getType(), load.getAlign(), how)};
}

void readStore(StoreInst& store, Event& event) {
  const Strength strength = store.isAtomic()     ? atomicStrength(store)
                            : store.isVolatile() ? Strength::Volatile
                                                 : Strength::Plain;
  const uint32_t how = kindOf(strength, true) | (halvesOf(store.getOrdering()) & device::kReleases);
  Value* value = store.getValueOperand();
  event.accesses = {typedAccess(store, store.getPointerOperand(), value->getType(), store.getAlign(), how)};
  event.accesses[0].written = value;
}

void readAtomic(Instruction& at, AtomicOrdering ordering, Event& event) {
  // Clang calls atomicAdd and its like sequentially consistent, and CUDA defines them as relaxed.
  // One that the optimizer has left without a line cannot be told from the few that a program writes as such.
  const bool mayBeCudas = !at.getDebugLoc() || isInToolkit(at.getDebugLoc());
  const bool relaxed = ordering == AtomicOrdering::SequentiallyConsistent && mayBeCudas;
  uint32_t how = kindOf(atomicStrength(at), true) | (relaxed ? 0 : halvesOf(ordering));
  if (!at.use_empty() || (how & device::kAcquires) != 0) how |= device::kObserves;
  event.accesses = {typedAccess(at, at.getOperand(0), at.getOperand(1)->getType(), Align(1 << kLargestShift), how)};
  const auto* update = dyn_cast<AtomicRMWInst>(&at);
  if (update == nullptr) event.accesses[0].expected = at.getOperand(1);
  if (update != nullptr && update->getOperation() == AtomicRMWInst::Xchg) event.accesses[0].written = at.getOperand(1);
}

void readFence(FenceInst& fence, Event& event) {
  if (fence.getSyncScopeID() == SyncScope::SingleThread) return;
  Type* word = Type::getInt32Ty(fence.getContext());
  event.sync = Sync::Fence;
  event.operands = {ConstantInt::get(word, static_cast<uint32_t>(scopeOf(fence))),
                    ConstantInt::get(word, halvesOf(fence.getOrdering()))};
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

void readCall(CallInst& call, Event& event, std::vector<Event>& events) {
  StringRef name = call.getCalledFunction() != nullptr ? call.getCalledFunction()->getName() : "";
  if (auto* intrinsic = dyn_cast<MemIntrinsic>(&call)) {
    readCopyOrSet(*intrinsic, event);
  } else if (call.isInlineAsm()) {
    Assembly assembly(call);
    readAssembly(assembly, event, events);
  } else if (name.consume_front("llvm.nvvm.")) {
    if (call.doesNotAccessMemory() && !call.isConvergent() && !name.contains("mma.")) return;
    Assembly assembly(call, ptxOfIntrinsic(name, call));
    readAssembly(assembly, event, events);
  } else if (name.starts_with(kCopyPrefix) || call.hasFnAttr(kCallsCopy)) {
    event.callsCopy = true;
  } else if (!name.starts_with("llvm.") && !onlyPrints(name) && name != kFindCopy) {
    event.sync = Sync::Unknown;
    event.unprobed = !isSystemCall(name);
  }
}

void readInstruction(Instruction& at, Instruction* next, std::vector<Event>& events) {
  Event event{.at = &at, .next = next};
  if (auto* load = dyn_cast<LoadInst>(&at)) readLoad(*load, event);
  if (auto* store = dyn_cast<StoreInst>(&at)) readStore(*store, event);
  if (auto* update = dyn_cast<AtomicRMWInst>(&at)) readAtomic(at, update->getOrdering(), event);
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&at)) readAtomic(at, swap->getMergedOrdering(), event);
  if (auto* fence = dyn_cast<FenceInst>(&at)) readFence(*fence, event);
  if (auto* call = dyn_cast<CallInst>(&at)) readCall(*call, event, events);
  if (isa<ReturnInst>(at) && at.getFunction()->hasFnAttribute(kKernelCopy)) event.sync = Sync::Exit;
  if (event.sync || event.callsCopy || !event.accesses.empty()) events.push_back(std::move(event));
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

/// Whether it makes or uses addresses in other blocks' shared memory.
bool mapsCluster(const Instruction& at) {
  const auto* call = dyn_cast<CallInst>(&at);
  if (call == nullptr) return at.getType()->isPointerTy() && at.getType()->getPointerAddressSpace() == kClusterSpace;
  const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
  const StringRef text =
      assembly != nullptr ? StringRef(assembly->getAsmString()) : call->getCalledOperand()->getName();
  return text.contains("mapa") || text.contains("shared::cluster");
}

/// Narrows down the spaces that an access may be in, to none if it is private or constant.
void locate(Access& access, bool inKernel, bool inCluster) {
  if (access.form != Form::Range) {
    access.mayBeGlobal = access.form == Form::Tensor;
    access.mayBeShared = !access.mayBeGlobal;
    return;
  }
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
    const bool mayBeShared =
        space == kSharedSpace || space == kClusterSpace || (space == 0 && !(inKernel && argument != nullptr));
    access.mayBeGlobal |= space == 0 || space == kGlobalSpace;
    access.mayBeShared |= mayBeShared;
    access.mayBeRemote |= mayBeShared && inCluster && variable == nullptr;
  }
}

/// A barrier without a count waits for the whole block, some of whose warps may only arrive, or name the count.
void joinNamedBarriers(std::vector<Event>& events) {
  SmallPtrSet<const Value*, 4> numbers;
  bool anyNumber = false;
  for (const Event& event : events) {
    if (event.sync != Sync::NamedArrive && event.sync != Sync::NamedSync) continue;
    numbers.insert(event.operands[0]);
    anyNumber |= !isa<Constant>(event.operands[0]);
  }
  for (Event& event : events) {
    if (event.sync != Sync::BlockBarrier || numbers.empty()) continue;
    const auto* number = dyn_cast<Constant>(event.operands[0]);
    // Programs leave number 0 to __syncthreads.
    if (number == nullptr || numbers.contains(number) || (anyNumber && !number->isNullValue())) {
      event.sync = Sync::NamedSync;
    }
  }
}

}  // namespace

Access fixedAccess(Value* pointer, uint64_t size, Align align, uint32_t how) {
  const unsigned shift = std::min({Log2(commonAlignment(align, size)), kLargestShift});
  return {pointer, ConstantInt::get(Type::getInt64Ty(pointer->getContext()), size), shift, how};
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

bool Event::mayAcquire() const {
  return sync == Sync::BlockBarrier || sync == Sync::NamedSync || sync == Sync::ClusterWait || sync == Sync::Unknown ||
         any_of(accesses, [](const Access& it) { return it.observes(); });
}

std::vector<Event> eventsOf(Function& function) {
  const bool inKernel = function.hasFnAttribute(kKernelCopy);
  const bool inCluster = !inKernel || any_of(instructions(function), mapsCluster);
  // Reading assembly adds instructions.
  std::vector<std::pair<Instruction*, Instruction*>> program;
  for (Instruction& at : instructions(function)) program.emplace_back(&at, at.getNextNode());
  std::vector<Event> events;
  for (const auto& [at, next] : program) readInstruction(*at, next, events);
  for (Event& event : events) {
    readGridBarrier(event);
    for (Access& access : event.accesses) locate(access, inKernel, inCluster);
    erase_if(event.accesses, [](const Access& access) { return !access.mayBeGlobal && !access.mayBeShared; });
  }
  joinNamedBarriers(events);
  return events;
}

}  // namespace cusan::probes
