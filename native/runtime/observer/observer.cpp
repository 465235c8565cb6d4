#include "runtime/observer/observer.h"

#include <sanitizer.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/common/driver.h"
#include "runtime/common/lock.h"
#include "runtime/observer/lines.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler fills them from the files that the build has made.
extern "C" [[gnu::visibility("hidden")]] const char cusanPatchesImage[];
extern "C" [[gnu::visibility("hidden")]] const char cusanHarvestImage[];
// NOLINTEND(modernize-avoid-c-arrays)
__asm__(
    ".pushsection .rodata\n"
    ".balign 64\n cusanPatchesImage: .incbin \"patches.fatbin\"\n"
    ".balign 64\n cusanHarvestImage: .incbin \"harvest.fatbin\"\n"
    ".popsection");

namespace cusan {
namespace {

observer::Runtime runtime;

}  // namespace

void* findDriverFunction(const char* name) { return runtime.findDriverFunction(name); }

}  // namespace cusan

namespace cusan::observer {
namespace {

struct Patch {
  /// A `Sanitizer_InstructionId`, by number: older toolkits lack the later ones, and refuse them.
  int instruction;
  const char* function;
};

constexpr auto kPatches = std::to_array<Patch>({
    {3, "cusanAccess"},
    {13, "cusanCopyBarrier"},
    {14, "cusanAsyncCopy"},
    {30, "cusanBulkLoad"},
    {35, "cusanBulkStore"},
    {37, "cusanBulkReduction"},
});

const char* describe(const char* what, const char* meaning) {
  static std::string text;
  return (text = std::string(what) + " (" + (meaning != nullptr ? meaning : "unknown error") + ")").c_str();
}

const char* describe(const char* what, SanitizerResult result) {
  const char* meaning = nullptr;
  sanitizerGetResultString(result, &meaning);
  return describe(what, meaning);
}

/// What one context needs.
struct Equipment {
  Table* table = nullptr;
  Tally* tally = nullptr;
  Harvest* harvest = nullptr;
  void* harvester = nullptr;
  bool overdue = false;
  std::string failure;
  std::vector<uint16_t*> tagged;
  /// Two of a graph's nodes had one entry.
  bool ambiguous = false;

  bool call(const char* name, auto... arguments) {
    const Result result = callDriver(name, arguments...);
    const char* meaning = nullptr;
    if (result != 0) callDriver("cuGetErrorString", result, &meaning);
    if (result != 0) failure = describe((std::string(name) + " failed").c_str(), meaning);
    return result == 0;
  }

  void set(CUcontext context) {
    if (const SanitizerResult result = sanitizerAddPatches(cusanPatchesImage, context); result != SANITIZER_SUCCESS) {
      failure = describe("the Sanitizer API cannot patch kernels on this GPU", result);
      return;
    }
    constexpr size_t kBytes = kTableAlignment + sizeof(Table) + sizeof(Tally);
    uintptr_t memory = 0;
    void* stream = nullptr;
    void* module = nullptr;
    if (!call("cuMemAlloc_v2", &memory, kBytes) ||
        !call("cuMemHostAlloc", &harvest, sizeof(Harvest), CU_MEMHOSTALLOC_DEVICEMAP)) {
      return;
    }
    auto* aligned = reinterpret_cast<Table*>((memory + kTableAlignment - 1) / kTableAlignment * kTableAlignment);
    const uint16_t* tagOfGrid = harvest->tagOfGrid;
    std::ranges::fill(harvest->tagOfGrid, kUnknownGrid);
    const bool made = call("cuModuleLoadData", &module, +cusanHarvestImage) &&
                      call("cuModuleGetFunction", &harvester, module, "cusanHarvest") &&
                      call("cuStreamCreate", &stream, CU_STREAM_NON_BLOCKING) &&
                      call("cuMemsetD8Async", memory, 0, kBytes, stream) &&
                      call("cuMemcpyHtoDAsync_v2", &aligned->tagOfGrid, &tagOfGrid, sizeof tagOfGrid, stream) &&
                      call("cuStreamSynchronize", stream) && call("cuStreamDestroy_v2", stream);
    if (!made) return;
    table = aligned;
    tally = reinterpret_cast<Tally*>(table + 1);
  }

  /// For a module that notes its own accesses.
  bool point(uintptr_t variable, const Table* to) {
    void* stream = nullptr;
    return call("cuStreamCreate", &stream, CU_STREAM_NON_BLOCKING) &&
           call("cuMemcpyHtoDAsync_v2", variable, &to, sizeof(uintptr_t), stream) &&
           call("cuStreamSynchronize", stream) && call("cuStreamDestroy_v2", stream);
  }

  void tagGrid(uint64_t grid, uint32_t tag) {
    uint16_t& entry = harvest->tagOfGrid[grid % kGrids];
    ambiguous = ambiguous || entry != kUnknownGrid;
    entry = static_cast<uint16_t>(std::min<uint32_t>(tag, kUnwatchedGrid));
    tagged.push_back(&entry);
  }

  void forgetGrids() {
    for (uint16_t* entry : std::exchange(tagged, {})) *entry = kUnknownGrid;
    ambiguous = false;
  }

  [[nodiscard]] bool done() const { return std::atomic_ref(harvest->done).load(std::memory_order_acquire) != 0; }
};

thread_local Aim* currentAim = nullptr;
thread_local Equipment* aimed = nullptr;

class Sanitizing final : public Observer {
 public:
  const char* start(const Runtime& given) override {
    runtime = given;
    Sanitizer_SubscriberHandle subscriber = nullptr;
    const SanitizerResult result = sanitizerSubscribe(&subscriber, callback, this);
    if (result == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
      return "another tool, such as a profiler or compute-sanitizer, has the process's one Sanitizer API subscription";
    }
    if (result != SANITIZER_SUCCESS) return describe("the Sanitizer API did not start", result);
    sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN);
    sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN);
    for (const auto id : {SANITIZER_CBID_RESOURCE_MODULE_LOADED, SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                          SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
      sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE, id);
    }
    return nullptr;
  }

  const char* patch(void* module) override {
    CUcontext context = currentContext();
    Equipment& equipment = equipmentOf(context);
    const BesideCapture beside;
    if (equipment.table == nullptr && equipment.failure.empty()) equipment.set(context);
    if (equipment.table == nullptr) return equipment.failure.c_str();
    // First, since another thread may launch one of its kernels at any moment.
    remember(module, context);
    const char* failure = nullptr;
    if (const uintptr_t variable = tableVariableOf(module)) {
      if (!equipment.point(variable, equipment.table)) failure = equipment.failure.c_str();
    } else {
      failure = putPatchesIn(module);
    }
    if (failure != nullptr) forget(module, nullptr);
    return failure;
  }

  void unpatch(void* module) override {
    const BesideCapture beside;
    const uintptr_t variable = tableVariableOf(module);
    const bool isOut = variable != 0 ? equipmentOf(currentContext()).point(variable, nullptr)
                                     : sanitizerUnpatchModule(CUmodule(module)) == SANITIZER_SUCCESS;
    if (isOut) forget(module, nullptr);
  }

  void unpatchAll() override {
    std::unique_lock hold(lock_);
    const auto all = patched_;
    hold.unlock();
    for (const auto& [module, context] : all) unpatch(module);
  }

  bool patchedAny() override { return any_.load(std::memory_order_relaxed); }

  bool isPatched(void* module) override {
    const std::scoped_lock hold(lock_);
    return patched_.contains(module);
  }

  bool aim(Aim* aim) override {
    currentAim = nullptr;
    if (aim == nullptr) return true;
    Equipment& equipment = equipmentOf(currentContext());
    if (equipment.table == nullptr || (equipment.overdue && !equipment.done())) return false;
    currentAim = aim;
    aimed = &equipment;
    equipment.forgetGrids();
    return true;
  }

  const Harvest* harvest(void* stream, uint32_t tags, uint32_t seconds) override {
    using Clock = std::chrono::steady_clock;
    Equipment& equipment = equipmentOf(currentContext());
    equipment.harvest->done = 0;
    uint32_t firstTag = 0;
    std::array<void*, 5> arguments{&equipment.table, &equipment.harvest, &equipment.tally, &firstTag, &tags};
    const BesideCapture beside;
    if (callDriver(CUSAN_DRIVER(cuLaunchKernel), equipment.harvester, kSlots / kHarvestThreads, 1U, 1U, kHarvestThreads,
                   1U, 1U, 0U, stream, arguments.data(), nullptr) != 0) {
      return nullptr;
    }
    equipment.overdue = true;
    for (const auto deadline = Clock::now() + std::chrono::seconds(seconds); !equipment.done(); sched_yield()) {
      // After a fault, the harvest never runs.
      const bool running = callDriver(CUSAN_DRIVER(cuStreamQuery), stream) == CUDA_ERROR_NOT_READY;
      if ((!running || Clock::now() > deadline) && !equipment.done()) return nullptr;
    }
    equipment.overdue = false;
    if (equipment.ambiguous) equipment.harvest->strayed = 1;
    // A graph keeps its grids, and would note its next launch under these tags.
    equipment.forgetGrids();
    return equipment.harvest;
  }

  const Frame* lineAt(void* module, const char* mangledName, uint64_t pc) override {
    std::unique_lock hold(lock_);
    const auto source = sources_.find(module);
    if (source == sources_.end()) return nullptr;
    auto& [lines, frames] = source->second;
    const auto [frame, added] = frames.try_emplace(pc);
    hold.unlock();
    uint64_t start = 0;
    uint64_t size = 0;
    if (added && sanitizerGetFunctionPcAndSize(CUmodule(module), mangledName, &start, &size) == SANITIZER_SUCCESS &&
        pc - start < size) {
      const auto [file, line] = lines.at(mangledName, pc - start);
      if (line != 0)
        frame->second = new Frame{.function = {}, .file = *new std::string(file), .line = line, .module = {}};
    }
    return frame->second;
  }

 private:
  struct Source {
    Lines lines;
    std::map<uint64_t, const Frame*> frames{};
  };

  static constexpr const char* kUnpatchable = "the Sanitizer API cannot patch its module";

  static const char* putPatchesIn(void* module) {
    for (const auto& [instruction, function] : kPatches) {
      const SanitizerResult result =
          sanitizerPatchInstructions(static_cast<Sanitizer_InstructionId>(instruction), CUmodule(module), function);
      if (result != SANITIZER_SUCCESS && instruction == kPatches[0].instruction) return describe(kUnpatchable, result);
    }
    const SanitizerResult result = sanitizerPatchModule(CUmodule(module));
    return result != SANITIZER_SUCCESS ? describe(kUnpatchable, result) : nullptr;
  }

  /// 0 if it has none.
  static uintptr_t tableVariableOf(void* module) {
    uintptr_t address = 0;
    size_t size = 0;
    return callDriver(CUSAN_DRIVER(cuModuleGetGlobal_v2), &address, &size, module, kTableVariable) == 0 ? address : 0;
  }

  static CUcontext currentContext() {
    CUcontext context = nullptr;
    callDriver(CUSAN_DRIVER(cuCtxGetCurrent), &context);
    return context;
  }

  Equipment& equipmentOf(CUcontext context) {
    const std::scoped_lock hold(lock_);
    return equipment_[context];
  }

  void remember(void* module, CUcontext context) {
    const std::scoped_lock hold(lock_);
    patched_[module] = context;
    any_ = true;
  }

  void forget(void* module, CUcontext context) {
    const std::scoped_lock hold(lock_);
    std::erase_if(patched_, [&](const auto& entry) { return entry.first == module || entry.second == context; });
    any_ = !patched_.empty();
  }

  void endContext(CUcontext context) {
    forget(nullptr, context);
    const std::scoped_lock hold(lock_);
    equipment_.erase(context);
  }

  /// The cubin is there only while the module is being loaded.
  void changeModule(const Sanitizer_ResourceModuleData& data, bool loaded) {
    forget(data.module, nullptr);
    Lines lines(loaded && data.pCubin != nullptr ? std::string_view(data.pCubin, data.cubinSize) : "");
    const std::scoped_lock hold(lock_);
    sources_.erase(data.module);
    if (!lines.empty()) sources_.emplace(data.module, Source{std::move(lines)});
  }

  /// A patched kernel is told even if it is not watched. A graph would keep its data from launch to launch, and any
  /// other launch would get whatever bytes an earlier one has left in that place.
  void tell(const Sanitizer_LaunchData& launch, CUgraphNode node) {
    const uint32_t tag = currentAim != nullptr ? currentAim->tagFor(launch.function, node) : Aim::kNone;
    const bool isAimedAt = currentAim != nullptr && (tag != Aim::kNone || node != nullptr);
    if (!isAimedAt && node == nullptr && !(patchedAny() && isPatched(launch.module))) return;
    if (isAimedAt) aimed->tagGrid(launch.gridId, tag);
    const void* row = isAimedAt ? &aimed->table->flags[node != nullptr ? kByGrid : tag] : nullptr;
    sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream, row);
  }

  static void callback(void* data, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* details) {
    auto& self = *static_cast<Sanitizing*>(data);
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH) {
      runtime.sawLaunch();
      self.tell(*static_cast<const Sanitizer_LaunchData*>(details), nullptr);
    } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS) {
      const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(details);
      if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL && self.patchedAny()) self.tell(node.launchData, node.node);
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      self.endContext(static_cast<const Sanitizer_ResourceContextData*>(details)->context);
    } else if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED || id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
      // The API also calls back for resources that were not asked for.
      self.changeModule(*static_cast<const Sanitizer_ResourceModuleData*>(details),
                        id == SANITIZER_CBID_RESOURCE_MODULE_LOADED);
    }
  }

  /// Never held across a call to the driver, which calls back.
  SilentLock lock_;
  std::map<void*, CUcontext> patched_;
  std::atomic<bool> any_ = false;
  std::map<CUcontext, Equipment> equipment_;
  /// For the modules that have lines.
  std::map<void*, Source> sources_;
};

}  // namespace
}  // namespace cusan::observer

extern "C" [[gnu::visibility("default")]] cusan::observer::Observer* CUSAN_OBSERVER_ENTRY() {
  return new cusan::observer::Sanitizing;
}
