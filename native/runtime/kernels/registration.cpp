#include "runtime/kernels/registration.h"

#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/kernels/codes.h"
#include "runtime/probes/session.h"

using cusan::Call;

void __cusan_register_module(const void* module, const void* registration, void* (*functionOf)(const void*)) {
  const Call unseen(Call::Counted::No);
  cusan::startProcess();
  cusan::Codes::instance().registered(registration);
  cusan::probes::addModule(module, registration, functionOf);
}

void __cusan_register_kernel(const void* module, const void* hostStub) {
  const Call unseen(Call::Counted::No);
  cusan::probes::addKernel(module, hostStub);
}

void __cusan_unregister_module(const void* module) { cusan::probes::removeModule(module); }
