// Runs some of LLVM's own passes, named as `opt -passes` takes them, apart from the compiler's pipeline.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace cusan {

/// `Unit` is a module or a function.
template <typename Unit>
void runPasses(Unit& unit, llvm::StringRef pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::PassManager<Unit> passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

}  // namespace cusan
