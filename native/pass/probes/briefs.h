// Gives a short, simple kernel the probes that are inlined and keep the thread's state in registers.
#pragma once

#include <llvm/IR/Module.h>

#include "runtime/device/abi.h"

namespace cusan::probes {

/// Those probes call through pointers, which ptxas takes for calls to every function whose address is taken. So they
/// are for modules that take none. Ask before the probes are linked.
bool takesNoAddresses(const llvm::Module& module);

/// For a kernel that has its probes, and has not had `__cusan_enter` inlined. False if it is not short and simple.
bool useBriefProbes(llvm::Function& kernel, device::Traits traits);

}  // namespace cusan::probes
