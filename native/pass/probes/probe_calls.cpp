#include "pass/probes/probe_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using cusan::device::Sync;
using cusan::device::Traits;

namespace cusan::probes {
namespace {

/// Equal values give equal results. Null for a type that cannot be taken as bits.
Value* foldTo32Bits(IRBuilder<>& builder, Value* value) {
  if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  const uint64_t bits = value->getType()->getPrimitiveSizeInBits();
  if (bits == 0) return nullptr;
  value = builder.CreateBitCast(value, builder.getIntNTy(bits));
  Value* folded = builder.CreateZExtOrTrunc(value, builder.getInt32Ty());
  for (uint64_t low = 32; low < bits; low += 32) {
    Value* word = builder.CreateTrunc(builder.CreateLShr(value, low), builder.getInt32Ty());
    folded = builder.CreateAdd(builder.CreateMul(folded, builder.getInt32(31)), word);
  }
  return folded;
}

/// Converts the arguments to what the probe takes. Those that are missing or null are zeros.
Value* callProbe(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> given = {}) {
  Function* function = builder.GetInsertBlock()->getParent();
  Function* probe = function->getParent()->getFunction(name);
  SmallVector<Value*> arguments = {function->getArg(function->arg_size() - 1)};
  for (const auto& [index, type] : enumerate(probe->getFunctionType()->params().drop_front())) {
    Value* value = index < given.size() && given[index] != nullptr ? given[index] : Constant::getNullValue(type);
    arguments.push_back(type->isPointerTy() ? builder.CreatePointerBitCastOrAddrSpaceCast(value, type)
                                            : builder.CreateZExtOrTrunc(value, type));
  }
  return builder.CreateCall(probe, arguments);
}

/// ptxas compiles all that a kernel calls, and most kernels need nothing of the log.
std::string variantOf(const std::string& probe, Traits traits) {
  return traits.synchronizes ? probe : probe + "_simple";
}

std::string probeFor(const Access& access, Traits traits) {
  const auto* size = dyn_cast<ConstantInt>(access.size);
  const unsigned shift = access.mayBeShared ? traits.sharedShift : traits.globalShift;
  const bool isSimple = device::strengthOf(access.kind()) == device::Strength::Plain && !access.mayBeRemote &&
                        access.mayBeShared != access.mayBeGlobal && size != nullptr &&
                        size->equalsInt(uint64_t{1} << shift);
  if (!isSimple) return "__cusan_access";
  return std::string(device::isWrite(access.how) ? "__cusan_write_" : "__cusan_read_") +
         (access.mayBeShared ? "shared" : "global");
}

void probeAsynchronous(IRBuilder<>& builder, const Access& access, Value* site) {
  Value* kind = builder.getInt32(access.kind());
  Value* queue = builder.getInt32(static_cast<uint32_t>(access.queue));
  if (access.form == Form::MatrixOperand) {
    callProbe(builder, "__cusan_matrix_operand", {access.details[0], access.details[1], site, access.details[2]});
  } else if (access.form == Form::Tensor) {
    SmallVector<Value*> arguments = {access.details[0], site, kind, queue, access.barrier};
    append_range(arguments, drop_begin(access.details));
    callProbe(builder, "__cusan_tensor_copy", arguments);
  } else {
    Value* size = access.form == Form::Box ? callProbe(builder, "__cusan_box_bytes", access.details) : access.size;
    callProbe(builder, access.blocks != nullptr ? "__cusan_multicast" : "__cusan_copy",
              {access.pointer, size, site, kind, queue, access.barrier, access.blocks});
  }
}

void probeEvent(IRBuilder<>& builder, const Event& event, Traits traits, SiteTable& sites) {
  if (event.unprobed) callProbe(builder, "__cusan_unprobed_call");
  if (event.sync || event.step) {
    SmallVector<Value*> arguments = {
        builder.getInt32(event.sync ? static_cast<uint32_t>(*event.sync) : static_cast<uint32_t>(*event.step))};
    append_range(arguments, event.operands);
    callProbe(builder, event.sync ? variantOf("__cusan_sync", traits) : "__cusan_barrier", arguments);
  }
  for (const Access& access : event.accesses) {
    Value* site = builder.getInt32(sites.addSite(*event.at, access));
    if (access.isAsynchronous()) {
      probeAsynchronous(builder, access, site);
      continue;
    }
    Value* value = access.expected != nullptr ? access.expected : access.written;
    if (value != nullptr) value = foldTo32Bits(builder, value);
    const uint32_t given = access.expected != nullptr ? device::kExpects : device::kHasValue;
    Value* how = builder.getInt32(access.how | (value != nullptr ? given : 0));
    callProbe(builder, variantOf(probeFor(access, traits), traits), {access.pointer, access.size, site, how, value});
  }
}

}  // namespace

Traits traitsOf(ArrayRef<Event> events) {
  Traits traits{kLargestShift, kLargestShift, 0, 0, 0, 0, 1};
  for (const Event& event : events) {
    if (event.callsCopy) return kAnyTraits;
    traits.synchronizes |= event.sync >= Sync::Fence || event.step;
    traits.hasFlags |= event.sync == Sync::Unknown;
    for (const Access& access : event.accesses) {
      if (access.mayBeGlobal) traits.globalShift = std::min<unsigned>(traits.globalShift, access.shift);
      if (access.mayBeShared) traits.sharedShift = std::min<unsigned>(traits.sharedShift, access.shift);
      traits.hasAtomics |= device::isAtomic(access.kind());
      if (access.mayBeShared && device::isAtomic(access.kind())) traits.hasNoSharedAtomics = 0;
      traits.hasFlags |= access.observes();
      traits.synchronizes |= access.isAsynchronous() || (access.how & (device::kAcquires | device::kReleases)) != 0;
    }
  }
  return traits;
}

void insertProbes(ArrayRef<Event> events, Traits traits, SiteTable& sites) {
  for (const Event& event : events) {
    if (event.callsCopy) sites.addCall();
    Instruction* place = event.late ? event.next : event.at;
    const bool isGuarded = event.guard != nullptr && (event.sync || event.step || !event.accesses.empty());
    IRBuilder<> builder(isGuarded ? SplitBlockAndInsertIfThen(event.guard, place, false) : place);
    builder.SetCurrentDebugLocation(event.at->getDebugLoc());
    probeEvent(builder, event, traits, sites);
    const bool settles = traits.synchronizes && event.mayAcquire();
    if (!settles && !event.endsGridBarrier) continue;
    builder.SetInsertPoint(event.next->getParent(), event.next->getIterator());
    builder.SetCurrentDebugLocation(event.at->getDebugLoc());
    if (settles) callProbe(builder, "__cusan_settle");
    if (event.endsGridBarrier) callProbe(builder, "__cusan_passed_grid_barrier");
  }
}

}  // namespace cusan::probes
