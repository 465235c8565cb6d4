// Clang loads this plugin once for the host module of a CUDA file and once for each device module.
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/TargetParser/Triple.h>

#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "pass/host_calls.h"
#include "pass/kernel_arguments.h"
#include "pass/probes/instrument.h"
#include "pass/toolkit_recursion.h"

namespace {

struct KernelSummaryPass : llvm::PassInfoMixin<KernelSummaryPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    if (llvm::Triple(module.getTargetTriple()).isNVPTX()) {
      cusan::summarizeKernelArguments(module);
      cusan::loopToolkitRecursion(module,
                                  analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
      cusan::probes::forbidSpeculation(module);
    }
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

struct CusanPass : llvm::PassInfoMixin<CusanPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    if (llvm::Triple(module.getTargetTriple()).isNVPTX()) {
      cusan::probes::instrumentKernels(module);
    } else {
      cusan::announceCudaCalls(module);
    }
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

void registerPasses(llvm::PassBuilder& builder) {
  // The callback's further parameters differ between LLVM's versions.
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, auto...) { passes.addPass(KernelSummaryPass()); });
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, auto...) { passes.addPass(CusanPass()); });
}

}  // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "CuSan", LLVM_VERSION_STRING, registerPasses};
}
