// An observer for the stand-in driver. In place of patching a kernel, it runs a twin that names the same accesses.
#include "runtime/observer/observer.h"

#include <cstdlib>
#include <map>
#include <set>

#include "../driver/launch.h"

namespace {

using namespace cusan::observer;

Harvest noted;
thread_local Aim* aimed = nullptr;

struct Thread {
  const StandInLaunch& launch;
  uint32_t tag;
  unsigned block;
  unsigned index;

  template <typename T = int>
  [[nodiscard]] T* pointer(size_t argument) const {
    return *reinterpret_cast<T* const*>(launch.arguments[argument].data());
  }

  template <typename T>
  T* note(T* at, Use use) const {
    noted.runs[noted.count++] = {reinterpret_cast<uint64_t>(at), 0,   sizeof(T), 0, 1,
                                 static_cast<uint16_t>(tag),     use, true};
    return at;
  }

  /// The result may be followed only if the host is free to read it.
  template <typename T>
  T* read(T* at) const {
    return note(at, kRead);
  }
  void write(int* at) const { note(at, kWrite); }

  [[nodiscard]] int** variable(const char* name) const {
    CUmodule module = nullptr;
    CUdeviceptr address = 0;
    cuFuncGetModule(&module, launch.function);
    cuModuleGetGlobal(&address, nullptr, module, name);
    return reinterpret_cast<int**>(address);
  }
};

using Twin = void (*)(const Thread&);

/// Of kernels in test/programs. A launch of any other is never seen to end.
// clang-format off
const std::map<std::string_view, Twin> kTwins = {
    {"_Z4fillIiEvPT_S0_", [](const Thread& t) { t.write(t.pointer(0) + t.index); }},
    {"_Z5twiceIiEvPT_S1_", [](const Thread& t) { t.read(t.pointer(1) + t.index), t.write(t.pointer(0) + t.index); }},
    {"_Z7scatterPiPKi", [](const Thread& t) { t.write(t.pointer(0) + *t.read(t.pointer(1) + t.index)); }},
    {"_Z4clipPiPKi", [](const Thread& t) { if (*t.read(t.pointer(1) + t.index) != 0) t.write(t.pointer(0) + t.index); }},
    {"_Z9clearEachPKPi", [](const Thread& t) { t.write(*t.read(t.pointer<int*>(0) + t.block) + t.index); }},
    {"_Z3runv", [](const Thread& t) { t.write(*t.variable("functor") + t.index); }},
    {"_Z3runPi", [](const Thread& t) { t.write(t.pointer(0) + t.index); }},
    {"unwatched", [](const Thread& t) { t.write(t.pointer(0) + t.index); }},
    {"grouped", [](const Thread& t) { for (int i : {0, 19999}) t.read(t.pointer<int*>(1) + i); noted.flags[t.tag][kUsedCopyBarrier] = 1; }},
    {"_Z3sumPiPKi", [](const Thread& t) { for (int i = 1; i < 8; ++i) t.read(t.pointer(1) + i); t.write(t.pointer(0)); }},
};
// clang-format on

class StandInObserver final : public Observer {
 public:
  static StandInObserver instance;

  const char* start(const Runtime&) override {
    standInRunKernel = [](const StandInLaunch& launch) { instance.run(launch); };
    return std::getenv("STAND_IN_REFUSAL");
  }

  const char* patch(void* module) override {
    const char* refusal = std::getenv("STAND_IN_PATCH_REFUSAL");
    if (refusal == nullptr) patched_.insert(module);
    return refusal;
  }

  void unpatch(void* module) override { patched_.erase(module); }
  void unpatchAll() override { patched_.clear(); }
  bool patchedAny() override { return !patched_.empty(); }
  bool isPatched(void* module) override { return patched_.contains(module); }

  bool aim(Aim* aim) override {
    if (aim != nullptr) noted.count = 0;
    aimed = aim;
    return true;
  }

  const Harvest* harvest(void*, uint32_t, uint32_t) override { return &noted; }
  const cusan::Frame* lineAt(void*, const char*, uint64_t) override { return nullptr; }

 private:
  void run(const StandInLaunch& launch) {
    const char* name = nullptr;
    CUmodule module = nullptr;
    cuFuncGetName(&name, launch.function);
    cuFuncGetModule(&module, launch.function);
    // Those of unwatched.cu differ only in what no patch sees.
    if (std::string_view(name).starts_with("unwatched")) name = "unwatched";
    if (aimed == nullptr || !kTwins.contains(name)) return;
    const uint32_t tag = aimed->tagFor(launch.function, launch.node);
    if (tag == Aim::kNone || !isPatched(module)) return;
    noted.flags[tag][kUsedCopyBarrier] = 0;
    noted.flags[tag][kOverflowed] = std::getenv("STAND_IN_OVERFLOW") != nullptr ? 1 : 0;
    if (noted.flags[tag][kOverflowed] != 0) return;
    for (unsigned block = 0; block < launch.blocks; ++block) {
      for (unsigned index = 0; index < launch.threads; ++index) kTwins.at(name)({launch, tag, block, index});
    }
  }

  std::set<void*> patched_;
};

StandInObserver StandInObserver::instance;

}  // namespace

extern "C" Observer* CUSAN_OBSERVER_ENTRY() { return &StandInObserver::instance; }
