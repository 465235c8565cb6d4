#include "pass/probes/write_bounds.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

using namespace llvm;
using cusan::device::Operation;

namespace cusan::probes {
namespace {

constexpr size_t kMostSteps = 1024;
constexpr size_t kMostInputs = 32;
/// A value that is only known to lie in a wider range would leave no read clear.
constexpr unsigned kWidestGuessBits = 17;

/// Each of a launch's indices, and the size that it stays below.
constexpr std::array<std::pair<Intrinsic::ID, Intrinsic::ID>, 6> kIndices = {{
    {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_x},
    {Intrinsic::nvvm_read_ptx_sreg_tid_y, Intrinsic::nvvm_read_ptx_sreg_ntid_y},
    {Intrinsic::nvvm_read_ptx_sreg_tid_z, Intrinsic::nvvm_read_ptx_sreg_ntid_z},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_nctaid_x},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_y, Intrinsic::nvvm_read_ptx_sreg_nctaid_y},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_z, Intrinsic::nvvm_read_ptx_sreg_nctaid_z},
}};

/// What is the same for all threads, and known as they start: a size of the launch, an argument or a variable's
/// address, or a field at some offset in an argument.
struct Input {
  Intrinsic::ID size = Intrinsic::not_intrinsic;
  Value* value = nullptr;
  Type* field = nullptr;
  int64_t offset = 0;

  bool operator==(const Input&) const = default;
};

std::optional<Input> inputOf(Value* value) {
  if (const auto* argument = dyn_cast<Argument>(value)) {
    return argument->hasByValAttr() ? std::nullopt : std::optional(Input{.value = value});
  }
  if (isa<Constant>(value) && isa<GlobalVariable>(value->stripPointerCasts())) return Input{.value = value};
  auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr) return std::nullopt;
  APInt offset(64, 0);
  auto* argument = dyn_cast<Argument>(
      load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getModule()->getDataLayout(), offset, false));
  if (argument == nullptr || !argument->hasByValAttr() || !argument->onlyReadsMemory()) return std::nullopt;
  return Input{.value = argument, .field = load->getType(), .offset = offset.getSExtValue()};
}

Value* read(IRBuilder<>& builder, const Input& input) {
  Value* value = input.value != nullptr ? input.value : builder.CreateIntrinsic(builder.getInt32Ty(), input.size, {});
  if (input.field != nullptr) {
    value = builder.CreateLoad(input.field, builder.CreateConstGEP1_64(builder.getInt8Ty(), value, input.offset));
  }
  if (!value->getType()->isPointerTy()) return builder.CreateSExt(value, builder.getInt64Ty());
  return builder.CreatePtrToInt(builder.CreatePointerBitCastOrAddrSpaceCast(value, builder.getPtrTy()),
                                builder.getInt64Ty());
}

/// Writes the steps that bound expressions. Each method returns false if it cannot.
class Bounder {
 public:
  Bounder(ScalarEvolution& evolution, ArrayRef<Input> sources) : evolution_(evolution), inputs_(sources) {}

  /// From its first byte to its last.
  bool addWrite(const Access& write) {
    return write.form == Form::Range && bound(write.pointer) && bound(write.size) && add(Operation::Unsigned) &&
           upToBelow() && add(Operation::Add) && add(Operation::Write);
  }

  [[nodiscard]] ArrayRef<device::Step> steps() const { return steps_; }
  [[nodiscard]] ArrayRef<Input> inputs() const { return inputs_; }

 private:
  bool add(Operation operation, unsigned bits = 64, int64_t value = 0) {
    steps_.push_back({value, operation, bits});
    depth_ = depth_ - device::operandsOf(operation) + (operation != Operation::Write ? 1 : 0);
    return depth_ <= device::kDeepestSteps && steps_.size() <= kMostSteps && inputs_.size() <= kMostInputs;
  }

  bool constant(int64_t value) { return add(Operation::Constant, 64, value); }
  bool fromZero() { return constant(0) && add(Operation::Either); }
  bool upToBelow() { return constant(-1) && add(Operation::Add) && fromZero(); }

  bool input(const Input& wanted) {
    if (!is_contained(inputs_, wanted)) inputs_.push_back(wanted);
    return add(Operation::Input, 64, find(inputs_, wanted) - inputs_.begin());
  }

  bool bound(Value* value) { return bound(evolution_.getSCEV(value)); }

  bool bound(const SCEV* value) {
    if (isa<SCEVCouldNotCompute>(value)) return false;
    const auto bits = static_cast<unsigned>(evolution_.getTypeSizeInBits(value->getType()));
    if (bits > 64) return false;
    switch (value->getSCEVType()) {
      case scConstant:
        return constant(cast<SCEVConstant>(value)->getAPInt().getSExtValue());
      case scPtrToInt:
      case scSignExtend:
      case scTruncate:
        return bound(value->operands()[0]) && add(Operation::Truncate, bits);
      case scZeroExtend:
        return boundUnsigned(value->operands()[0]);
      case scAddExpr:
        return fold(value, Operation::Add, bits);
      case scMulExpr:
        return fold(value, Operation::Multiply, bits);
      case scUDivExpr:
        return fold(value, Operation::Divide, bits);
      case scSMinExpr:
        return fold(value, Operation::Least, bits);
      case scSMaxExpr:
        return fold(value, Operation::Greatest, bits);
      case scUMinExpr:
      case scUMaxExpr:
      case scSequentialUMinExpr:
        return fold(value, Operation::Either, bits);
      case scAddRecExpr:
        return boundCounter(*cast<SCEVAddRecExpr>(value), bits);
      case scUnknown:
        return boundOpaque(cast<SCEVUnknown>(value)->getValue(), bits);
      default:
        return false;
    }
  }

  /// A narrow value, such as the low bits of an index, can be anything and still bound an address.
  bool boundUnsigned(const SCEV* value) {
    const uint64_t bits = isa<SCEVCouldNotCompute>(value) ? 64 : evolution_.getTypeSizeInBits(value->getType());
    if (bits < kWidestGuessBits) return constant(int64_t{1} << bits) && upToBelow();
    return bound(value) && add(Operation::Unsigned);
  }

  bool fold(const SCEV* value, Operation operation, unsigned bits) {
    return bound(value->operands().front()) && all_of(value->operands().drop_front(), [&](const SCEV* operand) {
             return bound(operand) && add(operation, bits);
           });
  }

  bool boundCounter(const SCEVAddRecExpr& counter, unsigned bits) {
    return counter.isAffine() && bound(counter.getStart()) && bound(counter.getStepRecurrence(evolution_)) &&
           boundTurns(*counter.getLoop()) && add(Operation::Multiply, bits) && add(Operation::Add, bits);
  }

  /// How often a loop has gone round. LLVM cannot count one that strides by the grid's size, which might wrap.
  bool boundTurns(const Loop& loop) {
    const BasicBlock* latch = loop.getLoopLatch();
    const auto* branch = latch != nullptr ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
    const auto* test =
        branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (test != nullptr && loop.isLoopExiting(latch) && test->getOperand(0)->getType()->isIntegerTy()) {
      const auto goesOn = loop.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
      const bool isSwapped = ICmpInst::isGT(goesOn);
      const auto* next = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(test->getOperand(isSwapped ? 1 : 0)));
      const SCEV* limit = evolution_.getSCEV(test->getOperand(isSwapped ? 0 : 1));
      if ((isSwapped || ICmpInst::isLT(goesOn)) && next != nullptr && next->getLoop() == &loop && next->isAffine() &&
          evolution_.isLoopInvariant(limit, &loop)) {
        const SCEV* stride = next->getStepRecurrence(evolution_);
        return bound(evolution_.getMinusSCEV(next->getStart(), stride)) && bound(stride) && bound(limit) &&
               add(Operation::Turns, limit->getType()->getIntegerBitWidth());
      }
    }
    const SCEV* turns = evolution_.getSymbolicMaxBackedgeTakenCount(&loop);
    return boundUnsigned(turns) && fromZero();
  }

  bool boundOpaque(Value* value, unsigned bits) {
    if (const auto known = inputOf(value)) return input(*known);
    if (const auto* call = dyn_cast<CallInst>(value)) {
      for (const auto& [index, size] : kIndices) {
        if (call->getIntrinsicID() == index) return input({size}) && upToBelow();
        if (call->getIntrinsicID() == size) return input({size});
      }
    }
    auto* at = dyn_cast<Instruction>(value);
    const auto both = [&](unsigned first, Operation operation) {
      return bound(at->getOperand(first)) && bound(at->getOperand(first + 1)) && add(operation, bits);
    };
    if (isa<SelectInst>(value)) return both(1, Operation::Either);
    if (at != nullptr && at->getOpcode() == Instruction::SDiv) return both(0, Operation::Divide);
    if (at != nullptr && at->getOpcode() == Instruction::SRem) return both(0, Operation::Remainder);
    const ConstantRange range = evolution_.getSignedRange(evolution_.getSCEV(value));
    return range.getMinSignedBits() <= kWidestGuessBits && !range.isEmptySet() &&
           constant(range.getSignedMin().getSExtValue()) && constant(range.getSignedMax().getSExtValue()) &&
           add(Operation::Either);
  }

  ScalarEvolution& evolution_;
  SmallVector<Input> inputs_;
  SmallVector<device::Step> steps_;
  unsigned depth_ = 0;
};

/// A launch that depends on this one can run beside it only after a trigger, and then its writes may meet any read.
bool mayLetOthersWrite(const Event& event) {
  return event.callsCopy || event.sync == device::Sync::Trigger || event.sync == device::Sync::Unknown;
}

Constant* tableOf(Module& module, ArrayRef<device::Step> steps) {
  SmallVector<uint64_t> words;
  for (const device::Step& step : steps) append_range(words, std::bit_cast<std::array<uint64_t, 2>>(step));
  append_range(words, std::bit_cast<std::array<uint64_t, 2>>(device::Step{0, Operation::End, 0}));
  Constant* data = ConstantDataArray::get(module.getContext(), ArrayRef(words));
  auto* table = new GlobalVariable(module, data->getType(), true, GlobalValue::InternalLinkage, data, "__cusan_steps",
                                   nullptr, GlobalValue::NotThreadLocal, kGlobalSpace);
  table->setAlignment(Align(alignof(device::Step)));
  return ConstantExpr::getAddrSpaceCast(table, PointerType::getUnqual(module.getContext()));
}

/// Begins the copy with: if (lacks_bounds(thread)) bound_writes(thread, steps, {inputs}, sources);
void callBounding(Function& copy, const Bounder& bounder, size_t sources) {
  Module& module = *copy.getParent();
  IRBuilder<> builder(&*copy.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* source = copy.getSubprogram()) {
    builder.SetCurrentDebugLocation(DILocation::get(copy.getContext(), source->getLine(), 0, source));
  }
  Value* thread = copy.getArg(copy.arg_size() - 1);
  Value* inputs = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), bounder.inputs().size()));
  Value* lacks = builder.CreateCall(module.getFunction("__cusan_lacks_bounds"), {thread});
  const DebugLoc line = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(lacks, builder.GetInsertPoint(), false));
  builder.SetCurrentDebugLocation(line);
  for (const auto& [index, input] : enumerate(bounder.inputs())) {
    builder.CreateStore(read(builder, input), builder.CreateConstGEP1_64(builder.getInt64Ty(), inputs, index));
  }
  builder.CreateCall(module.getFunction("__cusan_bound_writes"),
                     {thread, tableOf(module, bounder.steps()), inputs, builder.getInt32(sources)});
}

}  // namespace

void boundWrites(Function& copy, std::vector<Event>& events) {
  if (any_of(events, mayLetOthersWrite)) return;
  FunctionAnalysisManager analyses;
  PassBuilder().registerFunctionAnalyses(analyses);
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(copy);
  const auto baseOf = [&](const Access& access) -> std::optional<Input> {
    if (access.form != Form::Range) return std::nullopt;
    const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(evolution.getSCEV(access.pointer)));
    return base != nullptr ? inputOf(base->getValue()) : std::nullopt;
  };

  SmallVector<const Access*> writes;
  SmallVector<Access*> reads;
  for (Event& event : events) {
    for (Access& access : event.accesses) {
      const bool isPlainRead = access.how == device::kindOf(device::Strength::Plain, false) && !access.isAsynchronous();
      if (access.mayBeGlobal && device::isWrite(access.how)) writes.push_back(&access);
      if (access.mayBeGlobal && isPlainRead) reads.push_back(&access);
    }
  }
  SmallVector<Input> sources;
  for (const Access* read : reads) {
    const auto base = baseOf(*read);
    const bool isNew = base && !is_contained(sources, *base) && sources.size() < device::kMostSources;
    if (isNew && none_of(writes, [&](const Access* write) { return baseOf(*write) == base; })) sources.push_back(*base);
  }
  Bounder bounder(evolution, sources);
  if (sources.empty() || !all_of(writes, [&](const Access* write) { return bounder.addWrite(*write); })) return;
  for (Access* read : reads) {
    const auto* source = find(sources, baseOf(*read));
    if (source != sources.end())
      read->how |= static_cast<uint32_t>(source - sources.begin() + 1) << device::kSourceShift;
  }
  callBounding(copy, bounder, sources.size());
}

}  // namespace cusan::probes
