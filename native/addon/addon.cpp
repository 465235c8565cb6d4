// What the agent cannot do in JavaScript. agent/shared/addon.ts declares the same functions.
#include <cxxabi.h>
#include <napi.h>

#include <cstdlib>
#include <memory>

#include "addon/elf_file.h"
#include "runtime/common/token.h"

namespace {

Napi::Value siteToken(const Napi::CallbackInfo& call) {
  bool lossless = false;
  const uint64_t pc = call[0].As<Napi::BigInt>().Uint64Value(&lossless);
  if (!lossless) throw Napi::RangeError::New(call.Env(), "a PC must fit in 64 unsigned bits");
  return Napi::BigInt::New(call.Env(), cusan::siteToken(pc, call[1].As<Napi::Number>().Uint32Value()));
}

Napi::Value demangle(const Napi::CallbackInfo& call) {
  const std::string name = call[0].As<Napi::String>();
  // Without the prefix the demangler reads a name as a type, and turns a function `f` into `float`.
  if (name.rfind("_Z", 0) != 0) return call[0];
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                          &std::free);
  return plain ? Napi::String::New(call.Env(), plain.get()) : call[0];
}

Napi::Value readElf(const Napi::CallbackInfo& call) {
  const Napi::Env env = call.Env();
  const auto facts = cusan::readElf(call[0].As<Napi::String>());
  if (!facts) return env.Null();
  auto result = Napi::Object::New(env);
  result["buildId"] = facts->buildId.empty() ? env.Null() : Napi::String::New(env, facts->buildId);
  result["instrumented"] = facts->instrumented;
  return result;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports["siteToken"] = Napi::Function::New(env, siteToken);
  exports["demangle"] = Napi::Function::New(env, demangle);
  exports["readElf"] = Napi::Function::New(env, readElf);
  return exports;
}

}  // namespace

NODE_API_MODULE(raceboard, initialize)
