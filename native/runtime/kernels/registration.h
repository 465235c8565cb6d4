// What a module that the wrappers linked tells the runtime, which may be in its executable or preloaded.
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// `registration` is the argument of __cudaRegisterFatBinary, and `module` its result. `functionOf` gives the driver's
/// handle of a kernel on the current device, or null if it has no code for that device.
void __cusan_register_module(const void* module, const void* registration, void* (*functionOf)(const void* hostStub));
void __cusan_register_kernel(const void* module, const void* hostStub);
void __cusan_unregister_module(const void* module);
}
#pragma GCC visibility pop
