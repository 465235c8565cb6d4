#include "runtime/patched/image_uses.h"

#include <cuda.h>

#include <mutex>
#include <utility>

#include "runtime/common/driver.h"
#include "runtime/kernels/codes.h"
#include "runtime/observer/cubin.h"
#include "runtime/patched/fat_binary.h"
#include "runtime/patched/vendors.h"
#include "runtime/report/modules.h"

namespace cusan::patched {
namespace {

/// Where devices differ, the first one's code stands for all.
UsesByKernel usesIn(const void* image, bool isVendors) {
  const uint32_t architecture = architectureOf(0);
  const auto fatBinary = FatBinary::at(image);
  const auto entry = fatBinary ? fatBinary->cubinFor(architecture) : std::nullopt;
  std::string failure;
  const std::string unpacked = entry ? entry->unpack(failure) : "";
  const std::string_view cubin = fatBinary ? unpacked : observer::cubinAt(image);
  UsesByKernel uses = usesInCubin(cubin, architecture);
  // PTX is slow to read, and only makes them more exact.
  if (!cubin.empty() && (uses.empty() || isVendors)) return uses;
  auto exact = usesInPtx(image, architecture);
  if (!exact) return cubin.empty() ? UsesByKernel{{"", usesOfAnyObject()}} : uses;
  exact->merge(uses);
  return *exact;
}

/// Has a lock of its own, since reading may load a library, and loading one may add an image.
class Source {
 public:
  explicit Source(const void* image) : image_(image), isVendors_(isOfVendor(image)), isWanted_(!isVendors_) {
    if (moduleOf(reinterpret_cast<uintptr_t>(image)).path.empty() || !FatBinary::at(image)) read();
  }

  void want() {
    const std::scoped_lock hold(lock_);
    isWanted_ = true;
    answer();
  }

  std::shared_ptr<const KernelUses> ask(const std::string& kernel) {
    const std::scoped_lock hold(lock_);
    const auto unwatched = waiting_.emplace_back(kernel, std::make_shared<KernelUses>()).second;
    if (isWanted_) answer();
    return !isWanted_ || unwatched->any() ? unwatched : nullptr;
  }

 private:
  void read() {
    if (image_ != nullptr) uses_ = usesIn(std::exchange(image_, nullptr), isVendors_);
  }

  void answer() {
    for (const auto& [kernel, unwatched] : std::exchange(waiting_, {})) {
      read();
      const auto found = uses_.find(uses_.contains(kernel) ? kernel : "");
      if (found != uses_.end()) unwatched->set(found->second);
    }
  }

  SilentLock lock_;
  /// Null once it has been read.
  const void* image_;
  bool isVendors_;
  bool isWanted_;
  UsesByKernel uses_;
  /// The kernels that have asked for theirs and not had them yet, by mangled name.
  std::vector<std::pair<std::string, std::shared_ptr<KernelUses>>> waiting_;
};

struct Sources {
  SilentLock lock;
  std::map<void*, std::shared_ptr<Source>> byOwner;
  bool areAllWanted = false;

  /// Never destroyed: programs call CUDA from static destructors.
  static Sources& instance() {
    static auto* sources = new Sources;
    return *sources;
  }

  std::shared_ptr<Source> find(void* owner) {
    const std::scoped_lock hold(lock);
    const auto found = byOwner.find(owner);
    return found != byOwner.end() ? found->second : nullptr;
  }
};

}  // namespace

uint32_t architectureOf(int device) {
  int major = 0;
  int minor = 0;
  callDriver(CUSAN_DRIVER(cuDeviceGetAttribute), &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  callDriver(CUSAN_DRIVER(cuDeviceGetAttribute), &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return (10 * major) + minor;
}

void* handleOfOwner(const Code& code) {
  void* handle = code.owner;
  if (handle == nullptr && code.isKernel) callDriver(CUSAN_DRIVER(cuKernelGetLibrary), &handle, code.handle);
  return handle != nullptr ? handle : code.loaded().module;
}

void addImage(void* owner, const void* image) {
  const auto source = std::make_shared<Source>(image);
  Sources& sources = Sources::instance();
  const std::scoped_lock hold(sources.lock);
  sources.byOwner[owner] = source;
  if (sources.areAllWanted) source->want();
}

void shareImage(void* module, void* library) {
  Sources& sources = Sources::instance();
  const std::scoped_lock hold(sources.lock);
  if (sources.byOwner.contains(library)) sources.byOwner[module] = sources.byOwner[library];
}

void removeImage(void* owner) {
  Sources& sources = Sources::instance();
  const std::scoped_lock hold(sources.lock);
  const auto gone = sources.byOwner.extract(owner);
  if (gone) std::erase_if(sources.byOwner, [&](const auto& entry) { return entry.second == gone.mapped(); });
}

void readVendor(void* owner) {
  if (const auto source = Sources::instance().find(owner)) source->want();
}

void readAllVendors() {
  Sources& sources = Sources::instance();
  std::unique_lock hold(sources.lock);
  if (std::exchange(sources.areAllWanted, true)) return;
  const auto all = sources.byOwner;
  hold.unlock();
  for (const auto& [owner, source] : all) source->want();
}

std::shared_ptr<const KernelUses> unwatchedOf(const Code& code) {
  const auto source = Sources::instance().find(handleOfOwner(code));
  return source != nullptr ? source->ask(code.mangledName) : nullptr;
}

}  // namespace cusan::patched
