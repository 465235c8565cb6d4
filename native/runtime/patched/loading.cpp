#include "runtime/patched/loading.h"

#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <utility>

#include "runtime/kernels/codes.h"
#include "runtime/patched/calls.h"
#include "runtime/patched/image.h"
#include "runtime/patched/image_uses.h"
#include "runtime/patched/vendors.h"
#include "runtime/probes/device.h"
#include "runtime/probes/session.h"
#include "runtime/probes/stack_room.h"
#include "runtime/report/records.h"

namespace cusan::patched {
namespace {

/// One CUmodule or CUlibrary.
struct Owner {
  Image image{};
  /// None of its kernels is this file's to check or to name.
  bool isLeftOut = false;
  /// The ids of the contexts that have its probes turned on. The session's lock guards them.
  std::set<uint64_t> contexts{};
};

class SharedSites final : public probes::Sites {
 public:
  explicit SharedSites(std::shared_ptr<SiteTable> table) : table_(std::move(table)) {}
  [[nodiscard]] std::optional<probes::Site> find(uint32_t number) const override { return table_->find(number); }

 private:
  std::shared_ptr<SiteTable> table_;
};

struct Owners {
  SilentLock lock;
  std::map<void*, std::shared_ptr<Owner>> all;
  /// Reports may name lines of a module that has been unloaded.
  std::vector<std::shared_ptr<SiteTable>> sites;
  /// The session's lock guards these two.
  probes::StackRoom stackRoom;
  bool hasToldOfTriton = false;

  /// Never destroyed: programs call CUDA from static destructors.
  static Owners& instance() {
    static auto* owners = new Owners;
    return *owners;
  }

  std::shared_ptr<Owner> find(void* handle) {
    const std::scoped_lock hold(lock);
    const auto found = all.find(handle);
    return found != all.end() ? found->second : nullptr;
  }

  void add(void* handle, std::shared_ptr<Owner> owner) {
    const std::scoped_lock hold(lock);
    if (handle != nullptr && owner != nullptr) all[handle] = std::move(owner);
  }
};

bool isAsked() {
  static const bool isSet = [] {
    const char* mode = std::getenv("CUSAN_KERNELS");
    return mode != nullptr && *mode != '\0';
  }();
  return isSet && probes::sessionOptions().mode != probes::Mode::Off;
}

bool isChosen(const std::string& kernel) {
  const probes::Options& options = probes::sessionOptions();
  return options.checks(kernel) && (!options.include.empty() || !isNamedByVendor(kernel));
}

bool isLeftOut(const void* image) { return probes::sessionOptions().include.empty() && isOfVendor(image); }

/// That of all the devices, since a library is loaded for all at once. 0 if they differ.
uint32_t architectureOfDevices() {
  int devices = 0;
  callDriver("cuDeviceGetCount", &devices);
  std::set<uint32_t> found;
  for (int device = 0; device < devices; ++device) found.insert(architectureOf(device));
  return found.size() == 1 ? *found.begin() : 0;
}

/// `loadProbed` and `loadOwn` return the handle, or null.
void loadEither(const void* image, const auto& loadProbed, const auto& loadOwn) {
  const auto owner = std::make_shared<Owner>();
  owner->isLeftOut = !isAsked() || isLeftOut(image) || isRebuilt(image);
  if (!owner->isLeftOut) {
    const uint32_t architecture = architectureOfDevices();
    owner->image = architecture != 0
                       ? probeImage(image, architecture, [](const std::string& it) { return isChosen(shortName(it)); })
                       : Image{.failure = "the GPUs differ in architecture. Choose one with CUDA_VISIBLE_DEVICES"};
  }
  void* handle = !owner->image.cubin.empty() ? loadProbed(owner->image.cubin) : nullptr;
  if (handle == nullptr && !owner->image.cubin.empty())
    owner->image = {.failure = "the driver refused its probed code"};
  Owners::instance().add(handle != nullptr ? handle : loadOwn(), owner);
}

void turnOn(const Owner& owner, void* module, probes::Device& device) {
  const BesideCapture beside;
  if (owner.image.skipsShared && !std::exchange(Owners::instance().hasToldOfTriton, true)) {
    writeNote(
        "In Triton's kernels only global memory was checked for races: their shared memory is the compiler's own.");
  }
  void* variable = nullptr;
  size_t size = 0;
  if (!probes::Device::call("cuModuleGetGlobal_v2", &variable, &size, module, std::string(kContext).c_str())) return;
  const device::Context context = device.addModule(std::make_unique<SharedSites>(owner.image.sites));
  if (!device.upload(variable, &context, sizeof context)) return;
  for (const auto& [name, site] : owner.image.kernels)
    device.addKernel(module, name, device::kernelKey(context.module, site));
}

std::shared_ptr<Owner> ownerOf(const Code& code) { return Owners::instance().find(handleOfOwner(code)); }

}  // namespace

void loadImage(const void* image, const Load& load) {
  if (image == nullptr) return void(load(image));
  loadEither(image, [&](const std::string& cubin) { return load(cubin.data()); }, [&] { return load(image); });
}

void loadFile(const char* path, const std::string& bytes, const Load& load) {
  if (bytes.empty()) return void(load(path));
  const auto loadProbed = [&](const std::string& cubin) {
    const int file = memfd_create("cusan", MFD_CLOEXEC);
    const bool isWritten = std::cmp_equal(write(file, cubin.data(), cubin.size()), cubin.size());
    void* handle = isWritten ? load(("/proc/self/fd/" + std::to_string(file)).c_str()) : nullptr;
    close(file);
    return handle;
  };
  loadEither(bytes.c_str(), loadProbed, [&] { return load(path); });
}

void madeFrom(void* module, void* library) { Owners::instance().add(module, Owners::instance().find(library)); }

void unloaded(void* owner) {
  Owners& owners = Owners::instance();
  const auto gone = owners.find(owner);
  const std::scoped_lock hold(owners.lock);
  if (gone != nullptr && gone->image.sites != nullptr) owners.sites.push_back(gone->image.sites);
  std::erase_if(owners.all, [&](const auto& entry) { return entry.second == gone; });
}

void prepare(const Code* code) {
  if (code == nullptr || !isAsked()) return;
  const std::shared_ptr<Owner> owner = ownerOf(*code);
  if (owner != nullptr && owner->isLeftOut) return;
  if (owner == nullptr || owner->image.cubin.empty()) {
    const std::string why = owner != nullptr ? owner->image.failure : "its module was loaded past CuSan's hooks";
    if (why.empty() || !isChosen(code->name) || (owner == nullptr && isLeftOut(nullptr))) return;
    probes::reportFailure("Kernel " + code->name + " was not checked for races: " + why + ".");
    return;
  }
  void* module = code->loaded().module;
  if (module == nullptr) return;
  probes::withDevice([&](probes::Device& device) {
    if (owner->image.needsStack && !Owners::instance().stackRoom.keep(device.id(), true)) {
      probes::reportFailure("Kernel " + code->name +
                            " was not checked for races: the device has no memory for a larger stack.");
    } else if (owner->contexts.insert(device.id()).second) {
      turnOn(*owner, module, device);
    }
  });
}

const Frame* lineAt(const Code& code, uint64_t site) {
  const std::shared_ptr<Owner> owner = isAsked() ? ownerOf(code) : nullptr;
  return owner != nullptr && owner->image.sites != nullptr ? owner->image.sites->lineOf(site) : nullptr;
}

}  // namespace cusan::patched
