#include "pass/probes/registers.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace cusan::probes {
namespace {

constexpr uint64_t kRegistersOfMultiprocessor = 65'536;
/// What the wrapper allows the probes of relocatable code, which all kernels share.
constexpr uint64_t kRegistersOfProbes = 64;

bool isInLoop(const BasicBlock* block) {
  return any_of(successors(block), [&](const BasicBlock* next) { return is_contained(depth_first(next), block); });
}

/// A swap that expects what it last saw. Such a loop ends whoever else runs.
bool isRetry(const Instruction& at) {
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&at);
  return swap != nullptr && isa<PHINode, ExtractValueInst>(swap->getCompareOperand());
}

/// The product of an attribute's numbers, or 1.
uint64_t productOf(const Function& kernel, StringRef attribute) {
  uint64_t product = 1;
  for (const StringRef text : split(kernel.getFnAttribute(attribute).getValueAsString(), ',')) {
    uint64_t number = 0;
    if (!text.getAsInteger(10, number)) product *= number;
  }
  return product;
}

bool promisesRoomForProbes(const Function& kernel) {
  const uint64_t threads = productOf(kernel, "nvvm.maxntid") * productOf(kernel, "nvvm.minctasm");
  const bool isCapped = kernel.hasFnAttribute("nvvm.maxnreg") && productOf(kernel, "nvvm.maxnreg") < kRegistersOfProbes;
  return !isCapped && threads * kRegistersOfProbes <= kRegistersOfMultiprocessor;
}

bool isShort(const Function& kernel) {
  constexpr unsigned kMostInstructions = 200;
  const auto calls = [](const Instruction& at) { return isa<CallInst>(at) && !isa<IntrinsicInst>(at); };
  return kernel.getInstructionCount() <= kMostInstructions && none_of(instructions(kernel), calls);
}

}  // namespace

bool mayWaitForBlocks(ArrayRef<Event> events) {
  return any_of(events, [](const Event& event) {
    const bool readsFlag = any_of(event.accesses, [](const Access& it) { return it.observes() && it.mayBeGlobal; });
    return readsFlag && steers(*event.at) && !isRetry(*event.at) && isInLoop(event.at->getParent());
  });
}

void keepRegistersFixed(Function& copy) {
  for (Instruction& at : make_early_inc_range(instructions(copy))) {
    const auto* call = dyn_cast<CallInst>(&at);
    if (call == nullptr) continue;
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    const StringRef text =
        assembly != nullptr ? StringRef(assembly->getAsmString()) : call->getCalledOperand()->getName();
    if (text.contains("setmaxnreg.") && text.count(';') <= 1) at.eraseFromParent();
  }
}

void readIndicesApart(Function& copy) {
  for (Instruction& at : make_early_inc_range(instructions(copy))) {
    const auto* call = dyn_cast<IntrinsicInst>(&at);
    StringRef name = call != nullptr ? call->getCalledFunction()->getName() : "";
    if (!name.consume_front("llvm.nvvm.read.ptx.sreg.")) continue;
    if (!is_contained({"tid", "ntid", "ctaid", "nctaid"}, name.drop_back(2))) continue;
    auto* read =
        InlineAsm::get(FunctionType::get(at.getType(), false), ("mov.u32 $0, %" + name + ";").str(), "=r", false);
    CallInst* apart = IRBuilder<>(&at).CreateCall(read);
    apart->setDoesNotAccessMemory();
    at.replaceAllUsesWith(apart);
    at.eraseFromParent();
  }
}

void addressFrameAtCalls(Function& kernel) {
  constexpr unsigned kLocalSpace = 5;
  PointerType* local = PointerType::get(kernel.getContext(), kLocalSpace);
  FunctionType* type = FunctionType::get(PointerType::getUnqual(kernel.getContext()), {local}, false);
  if (kernel.getParent()->getDataLayout().getPointerSizeInBits(kLocalSpace) != 64) return;
  InlineAsm* toGeneric = InlineAsm::get(type, "cvta.local.u64 $0, $1;", "=l,l", true);
  for (Instruction& at : instructions(kernel)) {
    auto* call = dyn_cast<CallInst>(&at);
    if (call == nullptr || !call->isIndirectCall()) continue;
    IRBuilder<> builder(call);
    for (Use& argument : call->args()) {
      if (!isa<AllocaInst>(argument) || call->isByValArgument(argument.getOperandNo())) continue;
      argument.set(builder.CreateCall(toGeneric, {builder.CreateAddrSpaceCast(argument, local)}));
    }
  }
}

bool budgetRegisters(Function& kernel, bool waitsForBlocks, bool relocatable) {
  if (relocatable) {
    if (waitsForBlocks && !promisesRoomForProbes(kernel)) return false;
    // ptxas refuses a kernel with fewer registers than what it calls.
    for (const char* hint : {"nvvm.minctasm", "nvvm.maxnreg"}) kernel.removeFnAttr(hint);
    return true;
  }
  const auto limits = {"nvvm.maxntid", "nvvm.reqntid", "nvvm.minctasm", "nvvm.maxnreg"};
  if (any_of(limits, [&](const char* limit) { return kernel.hasFnAttribute(limit); })) return true;
  if (waitsForBlocks) {
    // With so few, registers never keep a block from running.
    kernel.addFnAttr("nvvm.maxnreg", "32");
  } else if (isShort(kernel)) {
    // Probes wait on memory, and more warps hide that. A short kernel needs few registers of its own.
    kernel.addFnAttr("nvvm.maxnreg", "40");
  }
  return true;
}

}  // namespace cusan::probes
