#include "pass/probes/instrument.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <bit>
#include <cstdlib>

#include "pass/device_module.h"
#include "pass/probes/briefs.h"
#include "pass/probes/copies.h"
#include "pass/probes/probe_calls.h"
#include "pass/probes/registers.h"
#include "pass/probes/write_bounds.h"

using namespace llvm;
using cusan::device::Traits;

namespace cusan::probes {
namespace {

/// How the names of the probes' bitcode files begin. The wrapper sets it for `--cusan-kernels`.
const char* probesPath() { return std::getenv("CUSAN_PROBES"); }
bool isRelocatable() { return !StringRef(std::getenv("CUSAN_PROBES_RELOCATABLE")).empty(); }

unsigned numberAfter(StringRef text, StringRef prefix) {
  unsigned number = 0;
  text.split(prefix).second.consumeInteger(10, number);
  return number;
}

/// Links the probes as the module's own functions, for the processor of `model`.
bool linkProbes(Module& module, const Function& model) {
  const Attribute processor = model.getFnAttribute("target-cpu");
  const Attribute features = model.getFnAttribute("target-features");
  const unsigned architecture = numberAfter(processor.getValueAsString(), "sm_");
  const bool isWide = architecture >= 90 && numberAfter(features.getValueAsString(), "+ptx") >= 83;
  SMDiagnostic problem;
  auto probes =
      parseIRFile(probesPath() + std::string(isWide ? "-sm_90.bc" : "-sm_70.bc"), problem, module.getContext());
  if (architecture < 70 || probes == nullptr) {
    module.getContext().emitError(architecture < 70 ? "--cusan-kernels needs sm_70 or later"
                                                    : problem.getFilename() + ": " + problem.getMessage());
    return false;
  }
  SmallVector<std::string> names;
  for (Function& function : *probes) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(processor);
    function.addFnAttr(features);
    function.setComdat(nullptr);
    if (!function.hasLocalLinkage()) names.push_back(function.getName().str());
    if (!function.hasLocalLinkage()) function.setLinkage(GlobalValue::ExternalLinkage);
  }
  if (NamedMDNode* flags = probes->getModuleFlagsMetadata()) flags->eraseFromParent();
  probes->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(probes))) return false;
  for (const std::string& name : names) module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
  return true;
}

struct ProbedKernel {
  Function* kernel;
  /// Null if it has no room for probes.
  Function* copy;
  Traits traits;
};

/// Begins the kernel with:
///
///     if (may_enter(site) && *enabled && enter(&thread, traits)) { copy(arguments, &thread); return; }
void addChoice(const ProbedKernel& probed, Constant* enabled, bool mayBeBrief) {
  Function& kernel = *probed.kernel;
  LLVMContext& context = kernel.getContext();
  BasicBlock* entry = &kernel.getEntryBlock();
  BasicBlock* plain = entry->splitBasicBlock(entry->getFirstNonPHIOrDbgOrAlloca());
  BasicBlock* ask = BasicBlock::Create(context, "", &kernel);
  BasicBlock* choose = BasicBlock::Create(context, "", &kernel);
  BasicBlock* checked = BasicBlock::Create(context, "", &kernel);
  entry->getTerminator()->eraseFromParent();
  IRBuilder<> builder(entry);
  if (DISubprogram* source = kernel.getSubprogram()) {
    builder.SetCurrentDebugLocation(DILocation::get(context, source->getLine(), 0, source));
  }
  AllocaInst* thread = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), device::kThreadBytes));
  thread->setAlignment(Align(device::kThreadAlignment));
  CallInst* mayEnter =
      builder.CreateCall(kernel.getParent()->getFunction("__cusan_may_enter"), {builder.getInt32(probed.traits.site)});
  builder.CreateCondBr(mayEnter, ask, plain);

  builder.SetInsertPoint(ask);
  builder.CreateCondBr(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), enabled)), choose, plain);

  builder.SetInsertPoint(choose);
  CallInst* enter = builder.CreateCall(kernel.getParent()->getFunction("__cusan_enter"),
                                       {thread, builder.getInt32(std::bit_cast<uint32_t>(probed.traits))});
  builder.CreateCondBr(enter, checked, plain);

  builder.SetInsertPoint(checked);
  SmallVector<Value*> arguments(make_pointer_range(kernel.args()));
  arguments.push_back(thread);
  // Inlining would copy these to local memory, where a __grid_constant__ tensor map is invalid.
  for (Argument& parameter : probed.copy->args()) parameter.removeAttr(Attribute::ByVal);
  CallInst* body = builder.CreateCall(probed.copy, arguments);
  builder.CreateRetVoid();
  InlineFunctionInfo unused;
  InlineFunction(*mayEnter, unused);
  InlineFunction(*body, unused);
  if (probed.copy->use_empty()) probed.copy->eraseFromParent();
  for (const auto promise : {Attribute::Memory, Attribute::NoSync}) kernel.removeFnAttr(promise);
  kernel.setConvergent();
  if (mayBeBrief && useBriefProbes(kernel, probed.traits)) return;
  InlineFunction(*enter, unused);
}

/// ptxas would compile them all the same.
void removeUnusedProbes(Module& module) {
  for (bool removed = true; std::exchange(removed, false);) {
    for (Function& function : make_early_inc_range(module)) {
      const bool isProbe = function.getName().starts_with("__cusan_") || function.getName().starts_with("_ZN5cusan");
      if (!isProbe || !function.hasLocalLinkage() || !function.use_empty()) continue;
      function.eraseFromParent();
      removed = true;
    }
  }
}

GlobalVariable& listOffers(Module& module, const Copies& copies) {
  PointerType* pointer = PointerType::getUnqual(module.getContext());
  SmallVector<Constant*> entries;
  for (Function* original : copies.offered) entries.append({original, copies.all.lookup(original)});
  entries.append(2, Constant::getNullValue(pointer));
  ArrayType* type = ArrayType::get(pointer, entries.size());
  return *new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, ConstantArray::get(type, entries), "",
                             nullptr, GlobalValue::NotThreadLocal, kGlobalSpace);
}

/// Named by content, as notes are, so that they do not clash when device modules are linked.
void share(GlobalVariable& variable, std::string_view prefix, StringRef suffix) {
  variable.setName(StringRef(prefix) + suffix);
  variable.setLinkage(GlobalValue::WeakODRLinkage);
  variable.setConstant(false);
  if (!variable.hasInitializer()) variable.setInitializer(Constant::getNullValue(variable.getValueType()));
  variable.setExternallyInitialized(true);
  appendToCompilerUsed(*variable.getParent(), {&variable});
}

}  // namespace

void forbidSpeculation(Module& module) {
  if (probesPath() == nullptr) return;
  for (Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr(Attribute::SanitizeThread);
  }
}

void instrumentKernels(Module& module) {
  if (probesPath() == nullptr) return;
  const Copies copies = makeCopies(module, isRelocatable());
  const bool mayBeBrief = !isRelocatable() && takesNoAddresses(module);
  if (copies.all.empty() || !linkProbes(module, *copies.all.front().first)) return;
  SiteTable sites;
  std::vector<ProbedKernel> kernels;
  std::vector<Omission> ofFunctions;
  std::vector<uint32_t> callers;
  for (const auto& [original, copy] : copies.all) {
    keepRegistersFixed(*copy);
    std::vector<Event> events = eventsOf(*copy);
    dropNeedlessAccesses(*copy, events);
    const bool waitsForBlocks = mayWaitForBlocks(events);
    Traits traits = isKernel(*original) ? traitsOf(events) : kAnyTraits;
    if (isKernel(*original)) boundWrites(*copy, events);
    insertProbes(events, traits, sites);
    if (!isKernel(*original)) {
      append_range(ofFunctions, omissionsOf(events));
      continue;
    }
    readIndicesApart(*copy);
    const bool hasRoom = budgetRegisters(*original, waitsForBlocks, isRelocatable());
    traits.site = sites.addKernel(*original, hasRoom ? 0 : device::kNoRoom);
    sites.addOmissions(traits.site, omissionsOf(events));
    if (any_of(events, [](const Event& event) { return event.callsCopy; })) callers.push_back(traits.site);
    kernels.push_back({original, hasRoom ? copy : nullptr, traits});
  }
  for (const uint32_t caller : callers) sites.addOmissions(caller, ofFunctions);

  Type* byte = Type::getInt8Ty(module.getContext());
  ArrayType* bytes = ArrayType::get(byte, kernels.size() + 1);
  auto* enabled = new GlobalVariable(module, bytes, false, GlobalValue::ExternalLinkage, Constant::getNullValue(bytes),
                                     "", nullptr, GlobalValue::NotThreadLocal, kConstantSpace);
  IRBuilder<> folder(module.getContext());
  for (const auto& [index, kernel] : enumerate(kernels)) {
    if (kernel.copy == nullptr) continue;
    addChoice(kernel, cast<Constant>(folder.CreateConstGEP1_64(byte, enabled, index)), mayBeBrief);
  }
  std::string content = sites.text();
  for (const Function* offered : copies.offered) content += offered->getName();
  const std::string suffix = utohexstr(MD5Hash(content));
  if (!copies.offered.empty()) share(listOffers(module, copies), device::kOffersPrefix, suffix);
  removeUnusedProbes(module);
  share(*module.getNamedGlobal("__cusan_context"), device::kContextPrefix, suffix);
  share(*enabled, device::kEnabledPrefix, suffix);
  addNote(module, device::kSitesTopic, suffix + "\n" + sites.text());
}

}  // namespace cusan::probes
